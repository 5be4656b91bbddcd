package subcommand

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

type PresetEntry struct {
	Name  string `json:"name"`
	Title string `json:"title"`
}

// BuiltinPresets lists the labs that need no file.
func BuiltinPresets() (entries []PresetEntry) {
	for _, preset := range spec.Presets(hwprofiles.Builtin()) {
		entries = append(entries, PresetEntry{preset.Name, preset.Title})
	}
	return entries
}

func (e *Env) presetsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "presets", Short: "List the labs that need no file",
		RunE: func(*cobra.Command, []string) error {
			return Present(e, BuiltinPresets(), func(entries []PresetEntry) {
				rows := e.Table("PRESET", "LAB")
				for _, entry := range entries {
					rows.Row(entry.Name, entry.Title)
				}
				rows.Flush()
			})
		},
	}
}

// release is set by the linker in release builds.
var release string

type VersionReport struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// ProgramVersion names this release.
func ProgramVersion() string {
	if info, known := debug.ReadBuildInfo(); release == "" && known {
		return info.Main.Version
	}
	return release
}

func (e *Env) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the program's version",
		RunE: func(*cobra.Command, []string) error {
			return Present(e, VersionReport{ProgramVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}, func(v VersionReport) {
				fmt.Fprintf(e.Out, "isrsim %s, %s, %s\n", v.Version, v.Go, v.Platform)
			})
		},
	}
}
