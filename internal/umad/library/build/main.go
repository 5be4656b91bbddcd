// Command build compiles isrsim's libibumad into a folder, for a release package.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/isrsim/isrsim/internal/umad/library"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./internal/umad/library/build PACKAGE/lib/isrsim")
	}
	if err := library.Build(filepath.Join(os.Args[1], library.Name)); err != nil {
		log.Fatal(err)
	}
}
