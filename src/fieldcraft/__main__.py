from fieldcraft.cli.app import main

main()
