"""Point clouds and Gaussian splats, made into solid levels."""
