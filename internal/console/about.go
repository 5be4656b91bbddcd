package console

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/hwprofiles"
)

type presetEntry struct {
	Name  string `json:"name"`
	Title string `json:"title"`
}

func builtinPresets() (entries []presetEntry) {
	for _, preset := range spec.Presets(hwprofiles.Builtin()) {
		entries = append(entries, presetEntry{preset.Name, preset.Title})
	}
	return entries
}

func (e *env) presetsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "presets", Short: "List the labs that need no file",
		RunE: func(*cobra.Command, []string) error {
			return present(e, builtinPresets(), func(entries []presetEntry) {
				rows := e.table("PRESET", "LAB")
				for _, entry := range entries {
					rows.row(entry.Name, entry.Title)
				}
				rows.flush()
			})
		},
	}
}

// release is set by the linker in release builds.
var release string

type versionReport struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func programVersion() string {
	if info, known := debug.ReadBuildInfo(); release == "" && known {
		return info.Main.Version
	}
	return release
}

func (e *env) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the program's version",
		RunE: func(*cobra.Command, []string) error {
			return present(e, versionReport{programVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}, func(v versionReport) {
				fmt.Fprintf(e.Out, "isrsim %s, %s, %s\n", v.Version, v.Go, v.Platform)
			})
		},
	}
}
