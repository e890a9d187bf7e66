from interlign.cli import main

main()
