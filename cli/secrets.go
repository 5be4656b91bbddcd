package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/chassis"
)

// Hidden is shown in place of a secret. Typed in place of one, it keeps the secret that is in force.
const Hidden = "(hidden)"

// HiddenKey stands for the same in a key: it is those eight bytes.
const HiddenKey uint64 = 0x2868696464656e29

// secret is a setting that must not be shown.
type secret interface {
	// hide puts the mark in place of the value, unless there is none.
	hide()
	isHidden() bool
	isEmpty() bool
	// takeFrom copies the value of the same secret in other settings.
	takeFrom(secret)
}

// secretField is a secret of one type, and the mark that hides it.
type secretField[T comparable] struct {
	value *T
	mark  T
}

func (s secretField[T]) hide() {
	if !s.isEmpty() {
		*s.value = s.mark
	}
}

func (s secretField[T]) isEmpty() bool  { return *s.value == *new(T) }
func (s secretField[T]) isHidden() bool { return *s.value == s.mark }

func (s secretField[T]) takeFrom(other secret) {
	if same, is := other.(secretField[T]); is {
		*s.value = *same.value
	}
}

func secretText(value *string) secret { return secretField[string]{value, Hidden} }
func secretKey(value *uint64) secret  { return secretField[uint64]{value, HiddenKey} }

// secretsOf is the one list of what is secret in the settings, by a name that says whose secret each is.
// Communities are not among them: they cross the network in the clear, and snmp show lists them.
func secretsOf(config *chassis.Config) map[string]secret {
	all := map[string]secret{
		"the FTP password": secretText(&config.FTP.Password),
		"the SM_Key":       secretKey(&config.SM.Key),
		"the M_Key":        secretKey(&config.SM.MKey),
		"the SA key":       secretKey(&config.SM.SAKey),
	}
	for index := range config.Access.Accounts {
		account := &config.Access.Accounts[index]
		all["the password of "+account.Name] = secretText(&account.Password)
	}
	for index := range config.SNMP.Users {
		user := &config.SNMP.Users[index]
		all["the passphrase of "+user.Name] = secretText(&user.AuthPassphrase)
		all["the privacy passphrase of "+user.Name] = secretText(&user.PrivacyPassphrase)
	}
	return all
}

// WithoutSecrets returns a copy of the settings that can be shown.
func WithoutSecrets(config chassis.Config) (chassis.Config, error) {
	shown, err := config.Clone()
	for _, s := range secretsOf(&shown) {
		s.hide()
	}
	return shown, err
}

// keepHidden replaces each mark in new settings by the secret that is in force.
func keepHidden(config *chassis.Config, inForce chassis.Config) error {
	all, kept := secretsOf(config), secretsOf(&inForce)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !all[name].isHidden() {
			continue
		}
		if kept[name] != nil {
			all[name].takeFrom(kept[name])
		}
		if kept[name] == nil || all[name].isEmpty() {
			return fmt.Errorf("%s keeps a secret, but this switch does not have %s; put the secret itself in its place", Hidden, name)
		}
	}
	return nil
}
