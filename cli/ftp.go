package cli

import (
	"cmp"

	"github.com/isrsim/isrsim/chassis"
)

var ftpMode = &mode{label: "config-ftp", parent: configMode}

func ftpCommands() []command {
	server, user, password := ipParam("address", "The FTP server's address"), phrase("name", "The user's name", 64), secretPhrase("password", "The user's password")
	return []command{
		{mode: configMode, syntax: "ftp", help: "Configure the FTP server that updates come from", basis: assumed, enters: ftpMode},
		{mode: ftpMode, syntax: "ftp show", help: "Show the FTP settings", basis: assumed, do: showFTP},
		{mode: topMode, syntax: "remote show", help: "Show the server that updates come from", basis: known, do: showFTP},
		{
			mode: ftpMode, syntax: "server [<address>]", params: params{server}, help: "Set the FTP server, or with no address do without one", basis: assumed,
			do: setting(func(c *call, config *chassis.Config) { config.FTP.Server = server.of(c) }),
		},
		{
			mode: ftpMode, syntax: "username <name>", params: params{user}, help: "Set the FTP user", basis: assumed,
			do: setting(func(c *call, config *chassis.Config) { config.FTP.Username = user.of(c) }),
		},
		{
			mode: ftpMode, syntax: "password <password>", params: params{password}, help: "Set the FTP password", basis: assumed,
			do: setting(func(c *call, config *chassis.Config) { config.FTP.Password = password.of(c) }),
		},
	}
}

func showFTP(c *call, sw *chassis.Chassis) error {
	ftp, list := sw.Config().FTP, c.table()
	list.field("protocol", "ftp")
	list.field("server", orNone(ftp.Server))
	list.field("username", cmp.Or(ftp.Username, "none"))
	list.field("password", either(ftp.Password == "", "none", "(hidden)"))
	return nil
}
