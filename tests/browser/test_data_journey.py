import numpy as np
import pandas as pd
from playwright.sync_api import expect

TARGET = "<b>won</b> $x$ [go](/there)"
NAMES = ["![a](/leak.png)", "**bold** :red[red]", "=1+1 <img src=/leak.png>"]
FILE_NAME = "_my_ **table** :smile:.csv"


def test_marked_up_names_stay_text_from_upload_to_playground(visit):
    rng = np.random.default_rng(0)
    labels = rng.choice(["<i>yes</i>", "$no$"], 80)
    table = pd.DataFrame(rng.random((80, 2)), columns=NAMES[:2])
    table = table.assign(
        **{NAMES[2]: (labels == "$no$") + rng.random(80), "`one`": 1, TARGET: labels}
    )
    page, requests = visit("/data"), []
    page.on("request", lambda request: requests.append(request.url))
    file = {"name": FILE_NAME, "mimeType": "text/csv", "buffer": table.to_csv(index=False).encode()}
    page.locator("input[type=file]").set_input_files(file)

    page.locator(".ytick").first.wait_for()
    main = page.get_by_test_id("stMain")
    shown = main.inner_text().replace("\u2060", "")
    assert all(text in shown for text in (FILE_NAME, TARGET, NAMES[2], "`one`"))
    assert sorted(page.locator(".ytick").all_text_contents()) == ["$no$", "<i>yes</i>"]
    expect(main.locator("img, .katex, a[href*=there]")).to_have_count(0)
    expect(main.locator("[aria-label='Download as CSV']")).to_have_count(0)

    page.get_by_role("button", name="Watch it learn").first.click()
    page.get_by_text("Left out here").wait_for()
    assert "data=uploaded" in page.url
    assert not any("leak.png" in url for url in requests)
