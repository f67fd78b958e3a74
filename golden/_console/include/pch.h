// Visual Studio makes this header for a new project, and it is seldom handed in.
