// Rocky compiles, plans and runs SQL models.
package main

import (
	"os"

	"rockygo/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
