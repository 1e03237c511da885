from hmmc.cli import main

raise SystemExit(main())
