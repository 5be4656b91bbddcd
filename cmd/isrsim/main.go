// Command isrsim emulates the management firmware of Voltaire ISR InfiniBand switches.
package main

import (
	"os"

	_ "github.com/isrsim/isrsim/cmd/isrsim/internal/shortcut" // makes exec start sooner
	"github.com/isrsim/isrsim/internal/app/launcher"
)

func main() { os.Exit(launcher.Main()) }
