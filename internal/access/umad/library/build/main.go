// Command build compiles isrsim's libibumad and its I²C library into a folder, for a release package.
package main

import (
	"errors"
	"log"
	"os"

	"github.com/isrsim/isrsim/internal/access/i2c/preload"
	"github.com/isrsim/isrsim/internal/access/umad/library"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./internal/access/umad/library/build PACKAGE/lib/isrsim")
	}
	if err := errors.Join(library.Umad.Build(os.Args[1]), preload.Library.Build(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}
