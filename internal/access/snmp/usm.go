package snmp

import (
	"log"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash"
)

// usmFault is a counter under usmStats (RFC 3414).
type usmFault int

const (
	unsupportedLevel usmFault = iota + 1
	notInTimeWindow
	unknownUser
	unknownEngine
	wrongDigest
	decryptionError
)

const timeWindowSeconds = 150

type keys = gosnmp.UsmSecurityParameters

var (
	authProtocols    = map[string]gosnmp.SnmpV3AuthProtocol{"md5": gosnmp.MD5, "sha": gosnmp.SHA, "sha256": gosnmp.SHA256, "sha512": gosnmp.SHA512}
	privacyProtocols = map[string]gosnmp.SnmpV3PrivProtocol{"": gosnmp.NoPriv, "des": gosnmp.DES, "aes": gosnmp.AES}
)

// engine is the authoritative SNMPv3 engine. It lives outside the model's goroutine.
type engine struct {
	id     string
	boots  atomic.Uint32
	faults [decryptionError + 1]atomic.Uint64

	mutex sync.Mutex
	file  flash.File
	// counted is the start that boots has counted last.
	counted time.Time
	// localized holds keys, which take a megabyte of hashing to make.
	localized map[chassis.SNMPUser]*keys
}

// countBoot counts a start when v3 is first used after it, so that a switch without users writes nothing.
func (e *engine) countBoot(now *state) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if !now.started.After(e.counted) || len(now.config.SNMP.Users) == 0 {
		return
	}
	var loadErr error
	boots := e.boots.Load()
	if e.counted.IsZero() {
		boots, loadErr = flash.Load(&e.file, boots)
	}
	e.counted = now.started
	e.boots.Store(boots + 1)
	for _, err := range []error{loadErr, flash.Save(&e.file, boots+1)} {
		if err != nil {
			log.Printf("SNMP engine of %s: %v", now.config.Name, err)
		}
	}
}

// keysOf returns nil for a user who does not exist.
func (e *engine) keysOf(now *state, name string) *keys {
	users := now.config.SNMP.Users
	at := slices.IndexFunc(users, func(u chassis.SNMPUser) bool { return u.Name == name })
	if at < 0 {
		return nil
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	user := users[at]
	if e.localized[user] == nil {
		maps.DeleteFunc(e.localized, func(old chassis.SNMPUser, _ *keys) bool { return !slices.Contains(users, old) })
		made := &keys{
			AuthoritativeEngineID: e.id, UserName: name,
			AuthenticationProtocol: authProtocols[user.Auth], AuthenticationPassphrase: user.AuthPassphrase,
			PrivacyProtocol: privacyProtocols[user.Privacy], PrivacyPassphrase: user.PrivacyPassphrase,
		}
		_ = made.InitSecurityKeys() // fails only for an empty passphrase, which the settings refuse
		e.localized[user] = made
	}
	return e.localized[user]
}

func levelOf(user *keys) gosnmp.SnmpV3MsgFlags {
	if user.PrivacyProtocol == gosnmp.NoPriv {
		return gosnmp.AuthNoPriv
	}
	return gosnmp.AuthPriv
}

func decoder(user *keys) *gosnmp.GoSNMP {
	return &gosnmp.GoSNMP{Version: gosnmp.Version3, SecurityModel: gosnmp.UserSecurityModel, SecurityParameters: user}
}

// admit follows RFC 3414, 3.2. header is what can be read of the message without keys.
func (e *engine) admit(now *state, message []byte, header *gosnmp.SnmpPacket, claimed *keys) (*gosnmp.SnmpPacket, *keys, usmFault) {
	e.countBoot(now)
	user := e.keysOf(now, claimed.UserName)
	switch {
	case claimed.AuthoritativeEngineID != e.id:
		return nil, nil, unknownEngine
	case user == nil:
		return nil, nil, unknownUser
	case header.MsgFlags&gosnmp.AuthPriv != levelOf(user):
		return nil, nil, unsupportedLevel
	case !authentic(message, user):
		return nil, nil, wrongDigest
	}
	request, err := decoder(user).UnmarshalTrap(message, true)
	if err != nil {
		return nil, nil, decryptionError
	}
	skew := int64(claimed.AuthoritativeEngineTime) - int64(now.engineTime())
	if claimed.AuthoritativeEngineBoots != e.boots.Load() || max(skew, -skew) > timeWindowSeconds {
		return request, user, notInTimeWindow
	}
	return request, user, 0
}

func (a *Agent) answerV3(now *state, message []byte, header *gosnmp.SnmpPacket) ([]byte, error) {
	claimed, isUSM := header.SecurityParameters.(*keys)
	if !isUSM || header.SecurityModel != gosnmp.UserSecurityModel {
		a.unreadable.Add(1)
		return nil, nil
	}
	e := &a.engine
	scopedAt := cap(message) - cap(body(message).child(2).content) + len(body(message).child(2).content)
	request, user, fault := e.admit(now, message, header, claimed)
	if fault == 0 {
		// The codec has left the scoped PDU in the clear, where the encrypted one was.
		return a.respond(request, countsOf(body(message[scopedAt:]).child(2)), func(response *gosnmp.SnmpPacket) ([]byte, error) {
			return e.marshalV3(now, response, user, levelOf(user))
		})
	}
	count := e.faults[fault].Add(1)
	if header.MsgFlags&gosnmp.Reportable == 0 {
		return nil, nil
	}
	report := &gosnmp.SnmpPacket{
		PDUType: gosnmp.Report, MsgID: header.MsgID, RequestID: header.RequestID,
		Variables: []Binding{Named(usmStats.With(uint32(fault), 0), Counter32(count))},
	}
	if fault == notInTimeWindow {
		report.RequestID = request.RequestID
		return e.marshalV3(now, report, user, gosnmp.AuthNoPriv)
	}
	return e.marshalV3(now, report, &keys{UserName: claimed.UserName[:min(len(claimed.UserName), 32)]}, gosnmp.NoAuthNoPriv)
}
