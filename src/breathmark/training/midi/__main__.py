from breathmark.training.shipping import main

main("breathmark.training.midi", {name: name for name in ("part", "tune", "metre")})
