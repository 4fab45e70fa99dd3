"""Where music repeats itself exactly. `index` finds equal runs, and the other modules are questions put to it."""
