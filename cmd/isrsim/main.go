// Command isrsim emulates the management firmware of Voltaire ISR InfiniBand switches.
package main

import (
	"os"

	"github.com/isrsim/isrsim/internal/console"
)

func main() { os.Exit(console.Main()) }
