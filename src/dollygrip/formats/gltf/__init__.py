"""glTF 2.0: scenes in, cameras in and out."""
