from evalwiz.cli.main import main

main()
