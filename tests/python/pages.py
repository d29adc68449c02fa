"""Opening audit pages, and measuring what is on the screen."""

from support import mishear, write_lines

PHONE = {"width": 360, "height": 640}
DESKTOP = {"width": 1280, "height": 720}


def open_pairs(page, folder, rows, *options):
    write_lines(folder / "pairs.jsonl", rows)
    mishear(folder, "score", "pairs.jsonl")
    mishear(folder, "audit", "--html", "page.html", *options)
    page.goto((folder / "page.html").as_uri())


def open_evaluation(page, folder, *options):
    """Of 240 pairs in two voices, the 120 under `white:0` have an error that flips their answer."""
    rows, answers = [], []
    for n in range(240):
        condition, heard, answer = [("white:0", "电", "no"), ("clean", "店", "yes")][n % 2]
        texts = {"text": f"「書店」在第{n}號，OK？", "asr_text": f"书{heard}在第{n}号 ok"}
        rows.append({"id": n, **texts, "label": "yes", "voice": "AB"[n // 120], "condition": condition})
        answers.append({"id": n, "clean_prediction": "yes", "prediction": answer})
    write_lines(folder / "pairs.jsonl", rows)
    write_lines(folder / "answers.jsonl", answers)
    mishear(folder, "score", folder / "pairs.jsonl")
    asked = ["--label-column", "label", "--predictions", folder / "answers.jsonl"]
    mishear(folder, "eval", *asked, "--html", "page.html", *options)
    page.goto((folder / "page.html").as_uri())


def listed_ids(page):
    return page.locator("#rows td:first-child").evaluate_all("cells => cells.map(cell => cell.firstChild.data)")


def in_sight(locator):
    """Whether the element is wholly on the screen, with nothing over its middle."""
    return locator.evaluate("""node => {
        const { left, right, top, bottom } = node.getBoundingClientRect();
        return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight
            && node.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
    }""")


def text_boxes(locator):
    """Where each piece of text in the element is drawn."""
    return locator.evaluate("""node => {
        const [walker, range, boxes] = [document.createTreeWalker(node, NodeFilter.SHOW_TEXT), new Range(), []];
        while (walker.nextNode()) {
            if (!walker.currentNode.data.trim()) continue;
            range.selectNode(walker.currentNode);
            boxes.push({ text: walker.currentNode.data, ...range.getBoundingClientRect().toJSON() });
        }
        return boxes;
    }""")
