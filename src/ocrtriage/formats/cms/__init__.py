"""Files that are signed or encrypted in CMS (PKCS #7), such as `.p7m`."""
