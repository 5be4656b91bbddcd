package web

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
)

const maxSessions = 256

// session is a login. It changes nothing in the model, so it is neither logged nor recorded.
type session struct {
	account chassis.Account
	// used is wall time, as is a terminal's idle time.
	used time.Time
}

// sessions are by their keys.
type sessions map[string]*session

func (s *service) logIn(ctx context.Context, user, password, origin string) (string, error) {
	refusal := fault{wrongPassword, "The user could not be authenticated."}
	current := func() (chassis.Account, error) {
		account, _ := s.enclosure.Config().Access.Account(user)
		return account, nil
	}
	account, err := inWorld(s, current)
	if err != nil {
		return "", err
	}
	if s.cli.Authenticate(ctx, user, password, origin) != nil {
		return "", refusal
	}
	secret := make([]byte, 8) // OpenHPI has room for 16 digits
	_, _ = rand.Read(secret)
	key := hex.EncodeToString(secret)
	return inWorld(s, func() (string, error) {
		now, _ := current()
		if !sameAccess(account, now) {
			return "", refusal // the account was changed while its old password was being checked
		}
		makeRoom(s.sessions, maxSessions, func(s *session) time.Time { return s.used })
		s.sessions[key] = &session{account, time.Now()}
		return key, nil
	})
}

// makeRoom drops what has gone unused for longest, so that clients which never log out lock nobody out.
func makeRoom[K comparable, V any](all map[K]V, limit int, used func(V) time.Time) {
	if len(all) >= limit {
		delete(all, slices.MinFunc(slices.Collect(maps.Keys(all)), func(a, b K) int { return used(all[a]).Compare(used(all[b])) }))
	}
}

func sameAccess(a, b chassis.Account) bool {
	return a.Name == b.Name && a.Level == b.Level && a.Password == b.Password
}

// dropChanged ends the sessions of an account that is gone, or has another level or password.
func (all sessions) dropChanged(config chassis.Config) {
	maps.DeleteFunc(all, func(_ string, s *session) bool {
		now, _ := config.Access.Account(s.account.Name)
		return !sameAccess(s.account, now)
	})
}

func (all sessions) use(key string, access chassis.Access) (chassis.Account, error) {
	s, limit := all[key], time.Duration(access.IdleSeconds)*time.Second
	if s == nil || limit > 0 && time.Since(s.used) > limit {
		delete(all, key)
		return chassis.Account{}, errNoSession
	}
	s.used = time.Now()
	return s.account, nil
}

var levelNames = map[chassis.Level]string{chassis.Privileged: "ADMINISTRATOR", chassis.Admin: "OPERATOR", chassis.Guest: "USER"}

// describeUsers tells of other accounts than the caller's only to an administrator.
func (v visit) describeUsers(caller chassis.Account, c call) ([]element, error) {
	access := v.Config().Access
	switch {
	case c.name() == "getCurrentUserInfo" || c.name() == "getUserInfo" && c.Username == caller.Name:
		return []element{v.userInfo(caller)}, nil
	case caller.Level != chassis.Privileged:
		return nil, errPermission
	case c.name() == "getUsers":
		return []element{group("userInfoArray", cli.Each(access.Accounts, v.userInfo)...)}, nil
	}
	account, exists := access.Account(c.Username)
	if !exists {
		return nil, fmt.Errorf("there is no user %.40q", c.Username)
	}
	return []element{v.userInfo(account)}, nil
}

// userInfo gives every account all bays.
func (v visit) userInfo(account chassis.Account) element {
	granted := func(name string, kind bays.Kind) []element {
		return cli.Each(bays.Of(v.Chassis, kind), func(b bays.Bay) element { return group(name, number("bayNumber", b.Number), flag("access", true)) })
	}
	return group("userInfo", text("username", account.Name), group("fullname"), group("contactInfo"), flag("isEnabled", true), text("acl", levelNames[account.Level]),
		group("bayPermissions", flag("oaAccess", true),
			group("bladeBays", granted("blade", bays.Blade)...), group("interconnectTrayBays", granted("interconnectTray", bays.Interconnect)...)))
}
