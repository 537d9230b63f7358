"""Mask personal data before a transcript reaches a judge or a run folder."""

from evalkit.preprocess.redaction.fields import public_values, redact
from evalkit.preprocess.redaction.masks import find_masks, has_masks, holds_mask, same_but_for_masks

__all__ = [
    "find_masks",
    "has_masks",
    "holds_mask",
    "public_values",
    "redact",
    "same_but_for_masks",
]
