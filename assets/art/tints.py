"""The four shades that make a sprite take on a colour."""

_SHADE, _LIGHT = (28, 20, 56), (255, 252, 232)  # shadows lean to violet and highlights to cream
SOFT = 0.22  # the contrast of floors


def ramp(tint: str, contrast: float = 1.0) -> bytes:
    """Palette entries for a colour such as `3f8fe8`: dark, the colour itself, light and highlight."""
    color = bytes.fromhex(tint)
    steps = ((_SHADE, 0.42), (_SHADE, 0.0), (_LIGHT, 0.27), (_LIGHT, 0.62))
    return bytes(
        round(part + (goal - part) * share * contrast)
        for target, share in steps
        for part, goal in zip(color, target, strict=True)
    )
