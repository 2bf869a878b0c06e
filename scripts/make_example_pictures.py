"""Make the example pictures: `python -m scripts.make_example_pictures [FOLDER]`."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

SIZE = 224, 224
NOTICE = (
    "Synthetic pictures: these plates of brushed metal do not exist.\n"
    "A flawed plate has one scratch or spot, drawn at a random place.\n"
)


def plate(
    seed: int, is_flawed: bool, size: tuple[int, int] = SIZE, flaw: int = 14
) -> tuple[Image.Image, np.ndarray]:
    """A grey texture, and which of its pixels are flawed. A spot is about `flaw` pixels across."""
    random, shape = np.random.default_rng(seed), size[::-1]

    def noise(*blur: float) -> np.ndarray:
        values = gaussian_filter(random.standard_normal(shape, np.float32), blur)
        return values / values.std()

    grey = random.uniform(130, 170) + 7 * noise(0.7, 12) + 5 * noise(25, 25) + 2 * noise(0.6, 0.6)
    mask = Image.new("L", size)
    if is_flawed:
        centre, pen = random.uniform(0.15, 0.85, 2) * size, ImageDraw.Draw(mask)
        if random.random() < 0.5:
            half = flaw * random.uniform(0.4, 0.6, 2)
            pen.ellipse([*(centre - half), *(centre + half)], fill=255)
        else:
            angle = random.uniform(0.2, 0.8) * np.pi
            half = flaw * random.uniform(1.2, 2) * np.array([np.cos(angle), np.sin(angle)])
            pen.line([*(centre - half), *(centre + half)], fill=255, width=max(1, flaw // 6))
    grey -= random.uniform(60, 90) * gaussian_filter(np.asarray(mask, np.float32) / 255, 0.7)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8)), np.asarray(mask) > 0


def main(folder: Path) -> None:
    known = [f"pictures/{('sound', 'flawed')[n % 2]}/plate{n + 1:02}.jpg" for n in range(40)]
    new = [f"new_pictures/new{n + 1}.jpg" for n in range(4)]
    for seed, name in enumerate(known + new, 1):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        plate(seed, is_flawed=seed % 2 == 0)[0].save(folder / name, quality=80, optimize=True)
    for name in "pictures", "new_pictures":
        (folder / name / "README.txt").write_text(NOTICE, "utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "resources/examples")
