VgdlGame = read_game = None
