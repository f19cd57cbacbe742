"""Learning a segmentation model."""
