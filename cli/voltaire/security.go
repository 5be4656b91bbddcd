package voltaire

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
)

var (
	levelParam     = cli.Choice("level", "What the account may do", chassis.Guest, chassis.Admin, chassis.Privileged)
	restoredParam  = cli.Phrase("name", "The account's name", 32)
	hashParam      = cli.SecretPhrase("hash", "A bcrypt hash, or factory", cli.Unlogged)
	keyNumberParam = cli.Number("number", "The key's number in ssh-key show", 1, 99)
)

func securityCommands() []cli.Command {
	enabled := cli.Toggle("state", "Whether it is offered", "enable", "disable")
	seconds := cli.Number("seconds", "Of wall time; 0 is never", 0, 86400)
	return []cli.Command{
		{
			Mode: topMode, Also: []*cli.Mode{securityMode}, Syntax: "password update", Help: "Change your own password", Basis: cli.Assumed,
			Level: chassis.Admin, Run: askOwnPassword, AsksPasswords: 3, Repeat: repeatPassword,
			Do: func(c *cli.Call, _ *chassis.Chassis) error { return c.SetPassword(c.User()) },
		},
		{
			Mode: privilegedMode, Also: []*cli.Mode{securityMode}, Syntax: "password update <user>", Params: cli.Params{cli.UserParam},
			Help: "Set an account's password; that of enable also opens privileged mode", Basis: cli.Assumed,
			Run: cli.AskNewPassword, AsksPasswords: 2, Repeat: repeatPassword,
			Do: func(c *cli.Call, _ *chassis.Chassis) error { return c.SetPassword(cli.UserParam.Of(c)) },
		},
		{Mode: topMode, Also: []*cli.Mode{securityMode}, Syntax: "sessions show", Help: "Show who is logged in", Show: cli.ShowSessions},
		{Mode: securityMode, Syntax: "user show", Help: "Show the accounts", Show: showAccounts},
		{
			Mode: securityMode, Syntax: "user add <name> <level>", Params: cli.Params{cli.NewUserParam, levelParam}, Help: "Make an account, and ask for its password",
			Run: cli.AskNewPassword, AsksPasswords: 2, Repeat: repeatPassword,
			Do: func(c *cli.Call, _ *chassis.Chassis) error {
				return c.AddAccount(cli.NewUserParam.Of(c), levelParam.Of(c))
			},
		},
		{
			Mode: securityMode, Syntax: "user restore <name> <level> <hash>", Params: cli.Params{restoredParam, levelParam, hashParam},
			Help: "Make or change an account, with a password that is hashed already", Do: cli.Setting(restoreAccount),
		},
		{Mode: securityMode, Syntax: "user delete <user>", Params: cli.Params{cli.UserParam}, Help: "Remove an account, and end its logins", Do: cli.DeleteAccount},
		{
			Mode: securityMode, Syntax: "user level set <user> <level>", Params: cli.Params{cli.UserParam, levelParam}, Help: "Change what an account may do, and end its logins",
			Do: func(c *cli.Call, _ *chassis.Chassis) error {
				return c.ChangeAccount(cli.UserParam.Of(c), func(account *chassis.Account) error {
					account.Level = levelParam.Of(c)
					return nil
				})
			},
		},
		{Mode: securityMode, Syntax: "ssh-key show", Help: "Show the public keys that may log in", Show: cli.ShowKeys},
		{
			Mode: securityMode, Syntax: "ssh-key add <user> <key>...", Params: cli.Params{cli.UserParam, cli.KeyParam}, Help: "Let a public key log in to an account",
			Do: func(c *cli.Call, _ *chassis.Chassis) error { return c.AddKey(cli.UserParam.Of(c)) },
		},
		{
			Mode: securityMode, Syntax: "ssh-key delete <user> <number>", Params: cli.Params{cli.UserParam, keyNumberParam}, Help: "Remove a public key",
			Do: func(c *cli.Call, _ *chassis.Chassis) error {
				return c.ChangeAccount(cli.UserParam.Of(c), func(account *chassis.Account) error {
					number := keyNumberParam.Of(c)
					if number > len(account.Keys) {
						return fmt.Errorf("%s has %s; see ssh-key show", account.Name, text.Count(len(account.Keys), "key"))
					}
					account.Keys = slices.Delete(account.Keys, number-1, number)
					return nil
				})
			},
		},
		{
			Mode: securityMode, Syntax: "idle-timeout show", Help: "Show how long a login may be idle",
			Show: func(c *cli.Call, sw *chassis.Chassis) {
				idle := sw.Config().Access.IdleSeconds
				c.Table().Field("idle timeout", either(idle == 0, "never", text.Count(idle, "second")))
			},
		},
		setting(securityMode, "idle-timeout set", "Set how long a login may be idle", seconds, func(s *settings) *int { return &s.Access.IdleSeconds }),
		{
			Mode: securityMode, Syntax: "telnetd show", Help: "Show whether telnet takes logins", Basis: cli.Known,
			Show: func(c *cli.Call, sw *chassis.Chassis) {
				c.Table().Field("telnetd", enabledState(sw.Config().Telnet))
			},
		},
		setting(securityMode, "telnetd set", "Turn telnet on, or off, which ends its logins", enabled, func(s *settings) *bool { return &s.Telnet }),
		{
			Mode: securityMode, Syntax: "sshd show", Help: "Show which algorithms SSH offers",
			Show: func(c *cli.Call, sw *chassis.Chassis) {
				c.Table().Field("legacy algorithms", enabledState(sw.Config().Access.LegacySSH))
			},
		},
		setting(securityMode, "sshd legacy set", "Offer the weak algorithms that old SSH clients need",
			enabled, func(s *settings) *bool { return &s.Access.LegacySSH }),
	}
}

func restoreAccount(c *cli.Call, config *chassis.Config) {
	accounts := &config.Access.Accounts
	index := config.Access.Index(restoredParam.Of(c))
	if index < 0 {
		index, *accounts = len(*accounts), append(*accounts, chassis.Account{Name: restoredParam.Of(c)})
	}
	(*accounts)[index].Level, (*accounts)[index].Password = levelParam.Of(c), hashParam.Of(c)
}

func askOwnPassword(c *cli.Call) error {
	if err := c.Authenticate("Current password: ", c.User()); err != nil {
		return err
	}
	return cli.AskNewPassword(c)
}

// repeatPassword stands for a command that asked for a password, with the hash of that.
func repeatPassword(c *cli.Call, sw *chassis.Chassis) []string {
	name := cmp.Or(cli.NewUserParam.Of(c), cli.UserParam.Of(c), c.User())
	account, _ := sw.Config().Access.Account(name)
	return []string{"config", "security", fmt.Sprintf("user restore %s %s %s", name, levelParam.Or(c, account.Level), c.Hash)}
}

func showAccounts(c *cli.Call, sw *chassis.Chassis) {
	list := c.Table("User", "Level", "Password", "SSH keys")
	for _, account := range sw.Config().Access.Accounts {
		list.Row(account.Name, string(account.Level), either(account.HasFactoryPassword(), "factory", "own"), decimal(len(account.Keys)))
	}
}
