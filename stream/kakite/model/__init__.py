"""The bundle, scoring, calibration and abstention."""
