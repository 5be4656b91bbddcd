// Package library holds the source of isrsim's libibumad.
package library

import (
	"embed"

	"github.com/isrsim/isrsim/internal/access/clibrary"
)

// Name is the library's file name and its soname.
const Name = "libibumad.so.3"

//go:embed src
var source embed.FS

// Umad takes the place of a host program's libibumad.
var Umad = clibrary.Library{
	Name: Name, Title: "isrsim's libibumad", CacheName: "umad", Source: source,
	Flags:     []string{"-fvisibility=hidden", "-pthread", "-Wl,-soname," + Name, "-Wl,--version-script=exports.map"},
	Otherwise: "start the lab with --ibsim and use ibsim-run",
}
