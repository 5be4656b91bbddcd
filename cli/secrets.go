package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash/redact"
)

// Hidden is shown in place of a secret. Typed in place of one, it keeps the secret that is in force.
const Hidden = redact.Hidden

// HiddenKey stands for the same in a key: it is those eight bytes.
const HiddenKey uint64 = 0x2868696464656e29

// secretsOf is the one list of what is secret in the settings, by a name that says whose secret each is.
// Communities are not among them: they cross the network in the clear, and the CLIs list them.
func secretsOf(config *chassis.Config) (texts map[string]*string, keys map[string]*uint64) {
	texts = map[string]*string{"the FTP password": &config.FTP.Password}
	for index := range config.Access.Accounts {
		account := &config.Access.Accounts[index]
		texts["the password of "+account.Name] = &account.Password
	}
	for index := range config.SNMP.Users {
		user := &config.SNMP.Users[index]
		texts["the passphrase of "+user.Name] = &user.AuthPassphrase
		texts["the privacy passphrase of "+user.Name] = &user.PrivacyPassphrase
	}
	return texts, map[string]*uint64{"the SM_Key": &config.SM.Key, "the M_Key": &config.SM.MKey, "the SA key": &config.SM.SAKey}
}

// WithoutSecrets returns a copy of the settings that can be shown.
func WithoutSecrets(config chassis.Config) chassis.Config {
	shown := config.Clone()
	texts, keys := secretsOf(&shown)
	hide(texts, Hidden)
	hide(keys, HiddenKey)
	return shown
}

// hide puts a mark in place of each secret that is set.
func hide[T comparable](secrets map[string]*T, mark T) {
	for _, secret := range secrets {
		if *secret != *new(T) {
			*secret = mark
		}
	}
}

// keepHidden replaces each mark in new settings by the secret that is in force.
func keepHidden(config *chassis.Config, inForce chassis.Config) error {
	texts, keys := secretsOf(config)
	keptTexts, keptKeys := secretsOf(&inForce)
	return cmp.Or(reveal(texts, keptTexts, Hidden), reveal(keys, keptKeys, HiddenKey))
}

func reveal[T comparable](secrets, kept map[string]*T, mark T) error {
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		if *secrets[name] != mark {
			continue
		}
		if kept[name] == nil || *kept[name] == *new(T) {
			return fmt.Errorf("%s keeps a secret, but this switch does not have %s; put the secret itself in its place", Hidden, name)
		}
		*secrets[name] = *kept[name]
	}
	return nil
}
