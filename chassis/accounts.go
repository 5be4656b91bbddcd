package chassis

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/base/text"
)

// Level is what an account may do.
type Level string

// The levels of access, from least to most.
const (
	// Guest may only look.
	Guest Level = "guest"
	// Admin may also light beacons, and enter privileged mode with the enable password.
	Admin Level = "admin"
	// Privileged starts in privileged mode.
	Privileged Level = "enable"
)

var levels = []Level{Guest, Admin, Privileged}

// AtLeast reports whether l allows all that floor does.
func (l Level) AtLeast(floor Level) bool {
	return slices.Index(levels, l) >= slices.Index(levels, floor)
}

// FactoryHash stands in place of a hash. The passwords are public, so hashing them would only slow the start.
const FactoryHash = "factory"

// Account is one user of the CLI.
type Account struct {
	Name  string `json:"name"`
	Level Level  `json:"level"`
	// Password is a bcrypt hash, or "factory".
	Password string `json:"password"`
	// Keys are public keys for SSH, each as a line of an authorized_keys file.
	Keys []string `json:"ssh_keys,omitempty"`
}

// Access is who may log in, and how.
type Access struct {
	Accounts []Account `json:"accounts"`
	// IdleSeconds is how long a login may be silent, in wall time; 0 is for ever.
	IdleSeconds int `json:"idle_seconds"`
	// LegacySSH adds the key exchanges and ciphers that clients of the switch's own time need.
	LegacySSH bool `json:"legacy_ssh"`
}

func (f *Firmware) factoryAccess() Access {
	access := Access{IdleSeconds: 1800}
	for _, account := range f.Accounts {
		access.Accounts = append(access.Accounts, Account{Name: account.Name, Level: account.Level, Password: FactoryHash})
	}
	return access
}

func (a Access) Account(name string) (Account, bool) {
	if index := a.Index(name); index >= 0 {
		return a.Accounts[index], true
	}
	return Account{}, false
}

// Index returns the place of an account, or -1.
func (a Access) Index(name string) int {
	return slices.IndexFunc(a.Accounts, func(account Account) bool { return account.Name == name })
}

// HasFactoryPassword reports whether anyone who has read the manual can log in.
func (a Account) HasFactoryPassword() bool { return a.Password == FactoryHash }

const (
	maxAccounts    = 32
	maxKeys        = 16
	maxIdleSeconds = 24 * 60 * 60
	// maxHashCost keeps an imported hash from making one login take hours.
	maxHashCost = 14
)

var accountName = text.Pattern(`^[a-z_][a-z0-9_.-]{0,31}$`)

// CheckAccountName says why no account can have a name, or returns nil.
func (f *Firmware) CheckAccountName(name string) error {
	letters, folded := "a-z", name
	if f.CapitalsInNames {
		letters, folded = "A-Z, a-z", strings.ToLower(name)
	}
	// Some letters outside ASCII have their lower case within it, and change their length.
	if len(folded) != len(name) || !accountName().MatchString(folded) {
		return fmt.Errorf("%.40q is not a user name: use up to 32 of %s, 0-9, _, . and -, beginning with a letter", name, letters)
	}
	return nil
}

func (a Access) validate(f *Firmware) error {
	superuser, _ := a.Account(f.Superuser)
	switch {
	case superuser.Level != Privileged:
		return fmt.Errorf("the account %s must stay, at its level: it is the one that may do everything", f.Superuser)
	case len(a.Accounts) > maxAccounts:
		return fmt.Errorf("a switch has at most %d accounts; delete one first", maxAccounts)
	case a.IdleSeconds < 0 || a.IdleSeconds > maxIdleSeconds:
		return fmt.Errorf("the idle time-out must be from 0 to %d seconds", maxIdleSeconds)
	}
	for index, account := range a.Accounts {
		if a.Index(account.Name) != index {
			return fmt.Errorf("there is already an account %s", account.Name)
		}
		if err := account.validate(f); err != nil {
			return err
		}
	}
	return nil
}

func (a Account) validate(f *Firmware) error {
	cost, notAHash := bcrypt.Cost([]byte(a.Password))
	fromFactory := f.FactoryPassword(a.Name) != ""
	badName := f.CheckAccountName(a.Name)
	switch {
	case badName != nil:
		return badName
	case !slices.Contains(levels, a.Level):
		return fmt.Errorf("the level of %s must be guest, admin or enable", a.Name)
	case (!fromFactory || !a.HasFactoryPassword()) && (notAHash != nil || cost > maxHashCost):
		return fmt.Errorf("the password of %s must be a bcrypt hash with a cost of at most %d", a.Name, maxHashCost)
	case len(a.Keys) > maxKeys:
		return fmt.Errorf("an account has at most %d SSH keys; delete one of %s first", maxKeys, a.Name)
	}
	for _, key := range a.Keys {
		// Options such as from= are not enforced here, so a key that has any is refused.
		if _, _, options, rest, err := ssh.ParseAuthorizedKey([]byte(key)); err != nil || len(options)+len(rest) > 0 {
			return fmt.Errorf("an SSH key of %s is not one line of a .pub file, without options", a.Name)
		}
	}
	return nil
}
