"""The commands as functions, which the commands themselves call. `kakite` exports them."""
