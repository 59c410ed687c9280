"""The subcommands of `camcue train` and `camcue evaluate`."""
