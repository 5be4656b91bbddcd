package cli

import (
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
)

var fileParam = &param[string]{
	name: "file", help: "A file's name",
	parse: func(_ *chassis.Chassis, word string) (string, error) {
		name := strings.TrimPrefix(word, "/")
		return name, flash.CheckName(name)
	},
	choices: func(sw *chassis.Chassis) (names []string) {
		entries, _ := sw.Files().List()
		for _, entry := range entries {
			names = append(names, entry.Name)
		}
		return names
	},
}

func fileCommands() []command {
	return []command{
		{mode: privilegedMode, syntax: "file show", help: "List the file area, which SFTP and scp reach", run: showFiles},
		{mode: privilegedMode, syntax: "file delete <file>", params: params{fileParam}, help: "Delete a file", do: func(c *call, sw *chassis.Chassis) error {
			return c.recordUnless(sw.Files().Remove(fileParam.of(c)))
		}},
	}
}

func showFiles(c *call) error {
	area := c.session.sw.chassis.Files()
	entries, err := area.List()
	if err != nil {
		return err
	}
	rows, free := c.table("Name", "Bytes", "Content"), int64(flash.MaxAreaBytes)
	for _, entry := range entries {
		content := "no valid image"
		if data, err := area.Read(entry.Name); err != nil {
			content = "cannot be read: " + err.Error()
		} else if image, err := fwimage.Parse(data); err == nil {
			content = image.String()
		} else if chassis.HoldsSecrets(data) {
			content = "exported settings"
		}
		rows.row(entry.Name, decimal(entry.Bytes), content)
		free -= entry.Bytes
	}
	rows.orElse("No files.")
	c.linef("%d bytes free", free)
	return nil
}

// fetch reads the command's file, outside the world.
func (c *call) fetch() ([]byte, error) {
	var read func(string) ([]byte, error)
	if err := c.world(func(sw *chassis.Chassis) error {
		read = sw.Fetcher()
		return nil
	}); err != nil {
		return nil, err
	}
	return read(fileParam.of(c))
}
