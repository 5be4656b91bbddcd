// Package preload holds the library that gives an unmodified program a chassis's service bus as /dev/i2c-0.
package preload

import (
	"embed"
	"errors"
	"os"
	"runtime"
	"strings"

	"os/exec"

	"github.com/isrsim/isrsim/internal/access/clibrary"
)

//go:embed src
var source embed.FS

// Library answers a program's calls on /dev/i2c-0.
var Library = clibrary.Library{
	Name: "libisrsim-i2c.so", Title: "isrsim's I²C library", CacheName: "i2c", Source: source,
	Otherwise: "send transfers with `isrsim i2c --transfer`",
}

// Environment returns this process's, with what makes a program reach a chassis through the lab's control socket.
func Environment(socket, chassis string) ([]string, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("exec --i2c needs Linux, whose /dev/i2c-0 it stands in for; `isrsim i2c --transfer` works everywhere")
	}
	library, searchPath, err := Library.Preload()
	if err != nil {
		return nil, err
	}
	env := append(os.Environ(),
		"LD_PRELOAD="+strings.Trim(library+":"+os.Getenv("LD_PRELOAD"), ":"),
		"PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin",
		"ISRSIM_I2C_SOCKET="+socket,
		"ISRSIM_I2C_CHASSIS="+chassis,
	)
	if searchPath != "" {
		env = append(env, "LD_LIBRARY_PATH="+searchPath)
	}
	return (&exec.Cmd{Env: env}).Environ(), nil // which keeps the last entry of each name
}
