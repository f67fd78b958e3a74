// Programs include this and use nothing from it.
