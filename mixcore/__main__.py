from mixcore.cli import main

main()
