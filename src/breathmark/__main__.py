from breathmark.cli import main

raise SystemExit(main())
