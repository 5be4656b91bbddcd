package chassis

import (
	"crypto/subtle"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/ssh"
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

// EnableAccount is the account whose password also opens privileged mode.
const EnableAccount = "enable"

// factoryPassword stands in place of a hash. The passwords are public, so hashing them would only slow the start.
const factoryPassword = "factory"

// factoryPasswords has admin's and the enable password from real switches; guest's is assumed.
var factoryPasswords = map[string]string{"admin": "123456", "guest": "voltaire", EnableAccount: "voltaire"}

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

func factoryAccess() Access {
	return Access{IdleSeconds: 1800, Accounts: []Account{
		{Name: "admin", Level: Admin, Password: factoryPassword},
		{Name: EnableAccount, Level: Privileged, Password: factoryPassword},
		{Name: "guest", Level: Guest, Password: factoryPassword},
	}}
}

// Account finds an account by name.
func (a Access) Account(name string) (Account, bool) {
	index := slices.IndexFunc(a.Accounts, func(account Account) bool { return account.Name == name })
	if index < 0 {
		return Account{}, false
	}
	return a.Accounts[index], true
}

// HasFactoryPassword reports whether anyone who has read the manual can log in.
func (a Account) HasFactoryPassword() bool { return a.Password == factoryPassword }

// Accepts checks a password. That is slow by design, so call it on a copy, outside the world.
func (a Account) Accepts(password string) bool {
	if a.HasFactoryPassword() {
		want, exists := factoryPasswords[a.Name]
		return exists && subtle.ConstantTimeCompare([]byte(password), []byte(want)) == 1
	}
	return bcrypt.CompareHashAndPassword([]byte(a.Password), []byte(password)) == nil
}

const (
	maxAccounts    = 32
	maxKeys        = 16
	maxIdleSeconds = 24 * 60 * 60
	// maxHashCost keeps an imported hash from making one login take hours.
	maxHashCost = 14
)

var accountName = regexp.MustCompile(`^[a-z_][a-z0-9_.-]{0,31}$`)

// CheckAccountName says why no account can have a name, or returns nil.
func CheckAccountName(name string) error {
	if !accountName.MatchString(name) {
		return fmt.Errorf("%.40q is not a user name: use up to 32 of a-z, 0-9, _, . and -, beginning with a letter", name)
	}
	return nil
}

// IsFactoryPassword reports whether a password is one of the public ones.
func IsFactoryPassword(password string) bool {
	return slices.Contains(slices.Collect(maps.Values(factoryPasswords)), password)
}

func (a Access) validate() error {
	switch enable, _ := a.Account(EnableAccount); {
	case enable.Level != Privileged:
		return fmt.Errorf("the account %s must stay, at its level: its password opens privileged mode", EnableAccount)
	case len(a.Accounts) > maxAccounts:
		return fmt.Errorf("a switch has at most %d accounts; delete one first", maxAccounts)
	case a.IdleSeconds < 0 || a.IdleSeconds > maxIdleSeconds:
		return fmt.Errorf("the idle time-out must be from 0 to %d seconds", maxIdleSeconds)
	}
	for index, account := range a.Accounts {
		if _, twice := (Access{Accounts: a.Accounts[:index]}).Account(account.Name); twice {
			return fmt.Errorf("there is already an account %s", account.Name)
		}
		if err := account.validate(); err != nil {
			return err
		}
	}
	return nil
}

func (a Account) validate() error {
	cost, notAHash := bcrypt.Cost([]byte(a.Password))
	switch _, fromFactory := factoryPasswords[a.Name]; {
	case !accountName.MatchString(a.Name):
		return CheckAccountName(a.Name)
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
