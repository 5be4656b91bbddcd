package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
)

// The longest password is as much as bcrypt reads.
const minPassword, maxPassword = 6, 72

// passwordCost is a variable so that tests can spare the time.
var passwordCost = bcrypt.DefaultCost

func accountNames(sw *chassis.Chassis) (names []string) {
	for _, account := range sw.Config().Access.Accounts {
		names = append(names, account.Name)
	}
	return names
}

var (
	userParam = &param[string]{name: "user", help: "An account", choices: accountNames, parse: func(sw *chassis.Chassis, word string) (string, error) {
		if names := accountNames(sw); !slices.Contains(names, word) {
			return "", errors.New("expected " + suggest.Or(names))
		}
		return word, nil
	}}
	newUserParam = &param[string]{name: "name", help: "The new account's name", parse: func(sw *chassis.Chassis, word string) (string, error) {
		if slices.Contains(accountNames(sw), word) {
			return "", errors.New("that account exists already")
		}
		return word, sw.Firmware().CheckAccountName(word)
	}}
	levelParam    = choice("level", "What the account may do", chassis.Guest, chassis.Admin, chassis.Privileged)
	restoredParam = phrase("name", "The account's name", 32)
	hashParam     = secretPhrase("hash", "A bcrypt hash, or factory")
	// keyParam is secret only to keep the log short.
	keyParam       = &param[string]{name: "key", help: "The line of a .pub file", secret: true, parse: phrase("", "", MaxLine).parse}
	keyNumberParam = number("number", "The key's number in ssh-key show", 1, 99)
)

func securityCommands() []command {
	enabled := toggle("state", "Whether it is offered", "enable", "disable")
	seconds := number("seconds", "Of wall time; 0 is never", 0, 86400)
	return []command{
		{
			mode: topMode, also: []*mode{securityMode}, syntax: "password update", help: "Change your own password", basis: assumed,
			level: chassis.Admin, run: askOwnPassword,
			do: func(c *call, _ *chassis.Chassis) error { return setPassword(c, c.session.user) },
		},
		{
			mode: privilegedMode, also: []*mode{securityMode}, syntax: "password update <user>", params: params{userParam},
			help: "Set an account's password; that of enable also opens privileged mode", basis: assumed,
			run: askNewPassword, do: func(c *call, _ *chassis.Chassis) error { return setPassword(c, userParam.of(c)) },
		},
		{mode: topMode, also: []*mode{securityMode}, syntax: "sessions show", help: "Show who is logged in", do: showSessions},
		{mode: securityMode, syntax: "user show", help: "Show the accounts", do: showAccounts},
		{mode: securityMode, syntax: "user add <name> <level>", params: params{newUserParam, levelParam}, help: "Make an account, and ask for its password", run: askNewPassword, do: setting(addAccount)},
		{
			mode: securityMode, syntax: "user restore <name> <level> <hash>", params: params{restoredParam, levelParam, hashParam}, added: true,
			help: "Make or change an account, with a password that is hashed already", do: setting(restoreAccount),
		},
		{
			mode: securityMode, syntax: "user delete <user>", params: params{userParam}, help: "Remove an account, and end its logins",
			do: setting(func(c *call, config *chassis.Config) {
				config.Access.Accounts = slices.DeleteFunc(config.Access.Accounts, func(a chassis.Account) bool { return a.Name == userParam.of(c) })
			}),
		},
		{
			mode: securityMode, syntax: "user level set <user> <level>", params: params{userParam, levelParam}, help: "Change what an account may do, and end its logins",
			do: func(c *call, _ *chassis.Chassis) error {
				return c.changeAccount(userParam.of(c), func(account *chassis.Account) error {
					account.Level = levelParam.of(c)
					return nil
				})
			},
		},
		{mode: securityMode, syntax: "ssh-key show", help: "Show the public keys that may log in", do: showKeys},
		{mode: securityMode, syntax: "ssh-key add <user> <key>...", params: params{userParam, keyParam}, help: "Let a public key log in to an account", do: addKey},
		{
			mode: securityMode, syntax: "ssh-key delete <user> <number>", params: params{userParam, keyNumberParam}, help: "Remove a public key",
			do: func(c *call, _ *chassis.Chassis) error {
				return c.changeAccount(userParam.of(c), func(account *chassis.Account) error {
					number := keyNumberParam.of(c)
					if number > len(account.Keys) {
						return fmt.Errorf("%s has %s; see ssh-key show", account.Name, text.Count(len(account.Keys), "key"))
					}
					account.Keys = slices.Delete(account.Keys, number-1, number)
					return nil
				})
			},
		},
		{
			mode: securityMode, syntax: "idle-timeout show", help: "Show how long a login may be idle",
			do: func(c *call, sw *chassis.Chassis) error {
				idle := sw.Config().Access.IdleSeconds
				c.table().field("idle timeout", either(idle == 0, "never", text.Count(idle, "second")))
				return nil
			},
		},
		{
			mode: securityMode, syntax: "idle-timeout set <seconds>", params: params{seconds}, help: "Set how long a login may be idle",
			do: setting(func(c *call, config *chassis.Config) { config.Access.IdleSeconds = seconds.of(c) }),
		},
		{
			mode: securityMode, syntax: "telnetd show", help: "Show whether telnet takes logins", basis: known,
			do: func(c *call, sw *chassis.Chassis) error {
				c.table().field("telnetd", either(sw.Config().Telnet, "enabled", "disabled"))
				return nil
			},
		},
		{
			mode: securityMode, syntax: "telnetd set <state>", params: params{enabled}, help: "Turn telnet on, or off, which ends its logins",
			do: setting(func(c *call, config *chassis.Config) { config.Telnet = enabled.of(c) }),
		},
		{
			mode: securityMode, syntax: "sshd show", help: "Show which algorithms SSH offers",
			do: func(c *call, sw *chassis.Chassis) error {
				c.table().field("legacy algorithms", either(sw.Config().Access.LegacySSH, "enabled", "disabled"))
				return nil
			},
		},
		{
			mode: securityMode, syntax: "sshd legacy set <state>", params: params{enabled}, help: "Offer the weak algorithms that old SSH clients need",
			do: setting(func(c *call, config *chassis.Config) { config.Access.LegacySSH = enabled.of(c) }),
		},
	}
}

func restoreAccount(c *call, config *chassis.Config) {
	accounts := &config.Access.Accounts
	index := slices.IndexFunc(*accounts, func(a chassis.Account) bool { return a.Name == restoredParam.of(c) })
	if index < 0 {
		index, *accounts = len(*accounts), append(*accounts, chassis.Account{Name: restoredParam.of(c)})
	}
	(*accounts)[index].Level, (*accounts)[index].Password = levelParam.of(c), hashParam.of(c)
}

func (c *call) changeAccount(name string, change func(*chassis.Account) error) error {
	return c.configure(func(config *chassis.Config) error {
		index := slices.IndexFunc(config.Access.Accounts, func(a chassis.Account) bool { return a.Name == name })
		if index < 0 {
			return fmt.Errorf("the account %s has been deleted", name)
		}
		return change(&config.Access.Accounts[index])
	})
}

// askNewPassword asks twice, and keeps the hash. It is slow by design, and runs outside the world.
func askNewPassword(c *call) error {
	password, err := c.password("New password: ")
	if err != nil {
		return err
	}
	again, err := c.password("New password again: ")
	switch {
	case err != nil:
		return err
	case password != again:
		return errors.New("the two passwords differ; nothing was changed")
	case len(password) < minPassword || len(password) > maxPassword:
		return fmt.Errorf("a password has from %d to %d bytes; nothing was changed", minPassword, maxPassword)
	case c.session.sw.firmware.IsFactoryPassword(password):
		return errors.New("that is a factory password, which everyone knows; choose another")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), passwordCost)
	c.Hash = string(hash)
	return err
}

func setPassword(c *call, user string) error {
	return c.changeAccount(user, func(account *chassis.Account) error {
		account.Password = c.Hash
		return nil
	})
}

func askOwnPassword(c *call) error {
	s := c.session
	current, err := c.password("Current password: ")
	if err == nil {
		err = s.sw.Authenticate(c.ctx, s.user, current, s.origin)
	}
	if err != nil {
		return err
	}
	return askNewPassword(c)
}

func addAccount(c *call, config *chassis.Config) {
	config.Access.Accounts = append(config.Access.Accounts, chassis.Account{Name: newUserParam.of(c), Level: levelParam.of(c), Password: c.Hash})
}

func showAccounts(c *call, sw *chassis.Chassis) error {
	list := c.table("User", "Level", "Password", "SSH keys")
	for _, account := range sw.Config().Access.Accounts {
		list.row(account.Name, string(account.Level), either(account.HasFactoryPassword(), "factory", "own"), decimal(len(account.Keys)))
	}
	return nil
}

func showSessions(c *call, _ *chassis.Chassis) error {
	list := c.table("User", "From", "Since", "Note")
	for _, session := range c.session.sw.sessions {
		list.row(session.user, session.origin, session.since.Format(time.DateTime), either(session == c.session, "(this one)", ""))
	}
	return nil
}

func addKey(c *call, _ *chassis.Chassis) error {
	line := strings.Join(keyParam.all(c), " ")
	return c.changeAccount(userParam.of(c), func(account *chassis.Account) error {
		if slices.Contains(account.Keys, line) {
			return fmt.Errorf("%s has that key already", account.Name)
		}
		account.Keys = append(account.Keys, line)
		return nil
	})
}

func showKeys(c *call, sw *chassis.Chassis) error {
	list := c.table("User", "Number", "Type", "Fingerprint", "Comment")
	for _, account := range sw.Config().Access.Accounts {
		for index, line := range account.Keys {
			key, comment, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
			if err != nil {
				return err
			}
			list.row(account.Name, decimal(index+1), key.Type(), ssh.FingerprintSHA256(key), comment)
		}
	}
	list.orElse("No account has an SSH key.")
	return nil
}
