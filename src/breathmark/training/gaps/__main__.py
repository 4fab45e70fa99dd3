from breathmark.training.shipping import main

main("breathmark.training.gaps", {"gaps": "fitting"})
