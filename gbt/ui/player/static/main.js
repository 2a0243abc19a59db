// The entry point of the player for one or two columns.

import { entry } from "./entry.js";
import { Player } from "./player.js";

export default entry(Player, ["layout.css", "controls.css", "charts.css"]);
