package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
)

// The longest password is as much as bcrypt reads.
const minPassword, maxPassword = 6, 72

func accountNames(sw *chassis.Chassis) []string {
	return Each(sw.Config().Access.Accounts, func(account chassis.Account) string { return account.Name })
}

var (
	// UserParam is an account that exists, and NewUserParam the name of one that does not.
	UserParam = &Param[string]{Name: "user", Help: "An account", Choices: accountNames, Parse: func(sw *chassis.Chassis, word string) (string, error) {
		if names := accountNames(sw); !slices.Contains(names, word) {
			return "", errors.New("expected " + suggest.Or(names))
		}
		return word, nil
	}}
	NewUserParam = &Param[string]{Name: "name", Help: "The new account's name", Parse: func(sw *chassis.Chassis, word string) (string, error) {
		if slices.Contains(accountNames(sw), word) {
			return "", errors.New("that account exists already")
		}
		return word, sw.Firmware().CheckAccountName(word)
	}}
)

// ChangeAccount changes one account in the settings.
func (c *Call) ChangeAccount(name string, change func(*chassis.Account) error) error {
	return c.Configure(func(config *chassis.Config) error {
		index := config.Access.Index(name)
		if index < 0 {
			return fmt.Errorf("the account %s has been deleted", name)
		}
		return change(&config.Access.Accounts[index])
	})
}

// AddAccount makes one, with the password that has been chosen.
func (c *Call) AddAccount(name string, level chassis.Level) error {
	return c.Set(func(config *chassis.Config) {
		config.Access.Accounts = append(config.Access.Accounts, chassis.Account{Name: name, Level: level, Password: c.Hash})
	})
}

// DeleteAccount is the Do of a command that removes the one in UserParam.
var DeleteAccount = Deleting("account", func(config *chassis.Config) *[]chassis.Account { return &config.Access.Accounts },
	func(c *Call, account chassis.Account) bool { return account.Name == UserParam.Of(c) })

// AskNewPassword asks twice, and keeps the hash. It is slow by design, and runs outside the model's goroutine.
func AskNewPassword(c *Call) error {
	password, err := c.ask("New password: ", true)
	if err != nil {
		return err
	}
	again, err := c.ask("New password again: ", true)
	switch {
	case err != nil:
		return err
	case password != again:
		return errors.New("the two passwords differ; nothing was changed")
	}
	return c.ChoosePassword(password)
}

// ChoosePassword checks a new password, and keeps its hash as the call's answer. Call it outside the model's goroutine.
func (c *Call) ChoosePassword(password string) error {
	switch {
	case len(password) < minPassword || len(password) > maxPassword:
		return fmt.Errorf("a password has from %d to %d bytes; nothing was changed", minPassword, maxPassword)
	case c.session.sw.firmware.IsFactoryPassword(password):
		return errors.New("that is a factory password, which everyone knows; choose another")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	c.Hash = string(hash)
	return err
}

// SetPassword gives an account the password that has been chosen.
func (c *Call) SetPassword(user string) error {
	return c.ChangeAccount(user, func(account *chassis.Account) error {
		account.Password = c.Hash
		return nil
	})
}

// Authenticate asks for an account's password, and checks it as a login would. Call it outside the model's goroutine.
func (c *Call) Authenticate(prompt, user string) error {
	password, err := c.ask(prompt, true)
	if err != nil {
		return err
	}
	return c.session.sw.Authenticate(c.ctx, user, password, c.session.origin)
}

// ShowSessions lists the logins.
func ShowSessions(c *Call, _ *chassis.Chassis) {
	list := c.Table("User", "From", "Since", "Note")
	for _, session := range c.session.sw.sessions {
		list.Row(session.user, session.origin, session.since.Format(time.DateTime), Either(session == c.session, "(this one)", ""))
	}
}

// KeyParam is repeated for the words of a public key. It is secret only to keep the log short.
var KeyParam = &Param[string]{Name: "key", Help: "The line of a .pub file", Secret: Unlogged, Parse: Phrase("", "", MaxLine).Parse}

// AddKey lets the key in KeyParam log in to an account.
func (c *Call) AddKey(user string) error {
	line := strings.Join(KeyParam.All(c), " ")
	return c.ChangeAccount(user, func(account *chassis.Account) error {
		if slices.Contains(account.Keys, line) {
			return fmt.Errorf("%s has that key already", account.Name)
		}
		account.Keys = append(account.Keys, line)
		return nil
	})
}

// ShowKeys lists the public keys.
func ShowKeys(c *Call, sw *chassis.Chassis) {
	list := c.Table("User", "Number", "Type", "Fingerprint", "Comment")
	for _, account := range sw.Config().Access.Accounts {
		for index, line := range account.Keys {
			key, comment, _, _, _ := ssh.ParseAuthorizedKey([]byte(line)) // the settings take no other
			list.Row(account.Name, strconv.Itoa(index+1), key.Type(), ssh.FingerprintSHA256(key), comment)
		}
	}
	list.OrElse("No account has an SSH key.")
}
