package oa

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

var levelWords = map[chassis.Level]string{user: "user", operator: "operator", administrator: "administrator"}

var (
	password = &cli.Param[string]{Name: "password", Help: "6 to 72 characters", Secret: cli.Password, Parse: cli.Phrase("", "", cli.MaxLine).Parse}
	newUser  = &cli.Param[string]{Name: "account", Help: "The new account's name", Parse: func(sw *chassis.Chassis, word string) (string, error) {
		return word, sw.Firmware().CheckAccountName(word)
	}}
)

func userCommands() []cli.Command {
	level := cli.Choice("level", "What the account may do", "user", "operator", "administrator")
	hash, minutes := cli.SecretPhrase("hash", "A bcrypt hash", cli.Unlogged), cli.Number("minutes", "Of wall time; 0 is never", 0, 1440)
	account := func(syntax, help string, do func(*cli.Call) error) cli.Command {
		onCall := func(c *cli.Call, _ *chassis.Chassis) error { return do(c) }
		return action(syntax, help, administrator, onCall, cli.UserParam, newUser, password, level, hash, cli.KeyParam)
	}
	withPassword := func(command cli.Command, run func(*cli.Call) error) cli.Command {
		command.Run, command.AsksPasswords, command.Repeat = run, 2, repeatPassword
		return command
	}
	own := withPassword(account("set password [<password>]", "Change your own password", setPassword), choosePassword)
	own.Level = user
	restore := account("set user hash <user> <hash>", "Set a password that is hashed already", func(c *cli.Call) error {
		c.Hash = hash.Of(c)
		return setPassword(c)
	})
	restore.Basis = cli.Designed
	assigned := func(c *cli.Call) error {
		return report(c, nil, "%s has access to every bay, as all accounts have.", cli.UserParam.Of(c))
	}
	return []cli.Command{
		view("user list", "the accounts", cli.Assumed, showUsers),
		view("user [<user>]", "an account, or your own", cli.Assumed, showUser, cli.UserParam),
		view("sessions", "who is logged in", cli.Designed, cli.ShowSessions),
		view("sshkey", "the public keys that may log in", cli.Assumed, cli.ShowKeys),
		view("session timeout", "how long a login may be idle", cli.Assumed, func(c *cli.Call, sw *chassis.Chassis) {
			c.Linef("Session timeout: %d minutes", idleMinutes(sw.Config()))
		}),
		withPassword(account("add user <account> [<password>]", "Make an account of the level user; in script mode, without a password it cannot log in yet", addUser), chooseFirstPassword),
		account("remove user <user>", "Remove an account, and end its logins", func(c *cli.Call) error {
			return report(c, cli.DeleteAccount(c, c.Chassis()), "User %s removed.", cli.UserParam.Of(c))
		}),
		own,
		withPassword(account("set user password <user> [<password>]", "Set an account's password", setPassword), choosePassword),
		restore,
		account("set user access <user> <level>", "Set what an account may do; a change ends its logins", func(c *cli.Call) error {
			err := c.ChangeAccount(cli.UserParam.Of(c), func(a *chassis.Account) error {
				a.Level = keyOf(levelWords, level.Of(c))
				return nil
			})
			return report(c, err, "%s has been given %s access.", cli.UserParam.Of(c), level.Of(c))
		}),
		account("assign server all <user>", "Change nothing: every account has every bay", assigned),
		account("assign interconnect all <user>", "Change nothing: every account has every bay", assigned),
		account("assign oa <user>", "Change nothing: every account has every bay", assigned),
		account("add sshkey <key>...", "Let a public key log in to your account", func(c *cli.Call) error {
			return report(c, c.AddKey(c.User()), "The key has been added.")
		}),
		account("clear sshkey", "Remove your account's public keys", func(c *cli.Call) error {
			err := c.ChangeAccount(c.User(), func(a *chassis.Account) error {
				a.Keys = nil
				return nil
			})
			return report(c, err, "The keys have been removed.")
		}),
		setting("set session timeout <minutes>", "Set how long a login may be idle", administrator, func(c *cli.Call, config *chassis.Config) string {
			config.Access.IdleSeconds = 60 * minutes.Of(c)
			return "Session timeout changed."
		}, minutes),
	}
}

func idleMinutes(config chassis.Config) int { return (config.Access.IdleSeconds + 59) / 60 }

// subject returns the account that a command is about.
func subject(c *cli.Call) string { return cmp.Or(newUser.Of(c), cli.UserParam.Of(c), c.User()) }

func choosePassword(c *cli.Call) error {
	if password.Given(c) {
		return c.ChoosePassword(password.Of(c))
	}
	return cli.AskNewPassword(c)
}

func chooseFirstPassword(c *cli.Call) error {
	if c.Mode() == script && !password.Given(c) {
		return c.ChoosePassword(rand.Text()) // which nobody knows
	}
	return choosePassword(c)
}

func setPassword(c *cli.Call) error {
	return report(c, c.SetPassword(subject(c)), "Changed password for %s.", subject(c))
}

// addUser leaves an account as it is if a script names it without a password, so that the lines of show config can be given twice.
func addUser(c *cli.Call) error {
	name := newUser.Of(c)
	if _, exists := c.Chassis().Config().Access.Account(name); exists && c.Mode() == script && !password.Given(c) {
		return report(c, nil, "User %s exists already.", name)
	}
	return report(c, c.AddAccount(name, user), "User %s created.", name)
}

// repeatPassword stands for a command that set a password, with the hash of that.
func repeatPassword(c *cli.Call, _ *chassis.Chassis) []string {
	restore := fmt.Sprintf("set user hash %s %s", subject(c), c.Hash)
	if newUser.Given(c) {
		return []string{"add user " + subject(c), restore}
	}
	return []string{restore}
}

func showUsers(c *cli.Call, sw *chassis.Chassis) {
	row := table(c, column{"User Name", 32}, column{"Access Level", 13}, column{"Password", 8})
	for _, a := range sw.Config().Access.Accounts {
		row(a.Name, strings.ToUpper(levelWords[a.Level]), either(a.HasFactoryPassword(), "Factory", "Own"))
	}
}

func showUser(c *cli.Call, sw *chassis.Chassis) {
	a, _ := sw.Config().Access.Account(subject(c))
	c.Linef("Local User %q Information:", a.Name)
	field(c, "User Rights", strings.ToUpper(levelWords[a.Level]))
	field(c, "Account Status", "Enabled")
	field(c, "Bay Access", "All")
}
