// @ts-check
// The Model page's entry point.

import { entry } from "../entry.js";
import { TablePlayer } from "./player.js";

export default entry(TablePlayer, ["layout.css", "controls.css", "charts.css", "table/table.css"]);
