"""Where files come from: folders, manifests and S3."""
