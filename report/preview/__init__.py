"""labpress serve: the site on loopback, rebuilt and reloaded on every change."""
