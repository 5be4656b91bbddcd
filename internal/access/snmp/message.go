package snmp

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/hmac"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"slices"

	"github.com/gosnmp/gosnmp"
)

// bulkCounts are a GetBulk's non-repeaters and max-repetitions. One below zero counts as zero (RFC 3416, 4.2.3).
type bulkCounts struct{ nonRepeaters, repetitions int }

func countsOf(pdu element) bulkCounts {
	return bulkCounts{int(max(pdu.child(1).integer(), 0)), int(max(pdu.child(2).integer(), 0))}
}

// body returns the sequence that a message is.
func body(message []byte) element { return elements(message, 1)[0] }

// marshalPDU returns a packet's PDU, with the request-id as the signed number that it is.
func marshalPDU(packet gosnmp.SnmpPacket) ([]byte, error) {
	packet.Version = gosnmp.Version2c
	message, err := packet.MarshalMsg()
	pdu := body(message).child(2)
	fields := elements(pdu.content, 4)
	parts := [][]byte{encodeInteger(int32(packet.RequestID))}
	for _, field := range fields[1:] {
		parts = append(parts, encode(field.tag, field.content))
	}
	return encode(pdu.tag, parts...), err
}

// marshalCommunity returns a message of v1 or v2c.
func marshalCommunity(packet *gosnmp.SnmpPacket) ([]byte, error) {
	pdu, err := marshalPDU(*packet)
	return encode(tagSequence, encodeInteger(int32(packet.Version)), encode(tagOctets, []byte(packet.Community)), pdu), err
}

// digestBytes is how much of each HMAC is sent (RFC 3414 and RFC 7860).
var digestBytes = map[gosnmp.SnmpV3AuthProtocol]int{gosnmp.MD5: 12, gosnmp.SHA: 12, gosnmp.SHA256: 24, gosnmp.SHA512: 48}

// digestField returns the place of the digest in a v3 message.
func digestField(message []byte) []byte { return body(message).child(2).child(0).child(4).content }

// digestOf works out the digest of a message, which covers all but the digest's own place.
func digestOf(message []byte, user *keys) []byte {
	blank := slices.Clone(message)
	clear(digestField(blank))
	mac := hmac.New(user.AuthenticationProtocol.HashType().New, user.SecretKey)
	mac.Write(blank)
	return mac.Sum(nil)[:digestBytes[user.AuthenticationProtocol]]
}

func authentic(message []byte, user *keys) bool {
	return hmac.Equal(digestField(message), digestOf(message, user))
}

// marshalV3 returns a packet as a message from this engine, signed and encrypted as the level asks.
func (e *engine) marshalV3(now *state, packet *gosnmp.SnmpPacket, user *keys, level gosnmp.SnmpV3MsgFlags) ([]byte, error) {
	e.countBoot(now)
	pdu, err := marshalPDU(*packet)
	if err != nil {
		return nil, err
	}
	boots, seconds := e.boots.Load(), now.engineTime()
	scoped := encode(tagSequence, encode(tagOctets, []byte(e.id)), encode(tagOctets), pdu)
	var digest, salt []byte
	if level&gosnmp.AuthNoPriv != 0 {
		digest = make([]byte, digestBytes[user.AuthenticationProtocol])
	}
	if level&gosnmp.AuthPriv == gosnmp.AuthPriv {
		salt = make([]byte, 8)
		_, _ = rand.Read(salt)
		scoped, err = encrypt(scoped, user, boots, seconds, salt)
		if err != nil {
			return nil, err
		}
		scoped = encode(tagOctets, scoped)
	}
	message := encode(tagSequence,
		encodeInteger(int32(gosnmp.Version3)),
		encode(tagSequence, encodeInteger(int32(packet.MsgID)), encodeInteger(maxMessageBytes),
			encode(tagOctets, []byte{byte(level)}), encodeInteger(int32(gosnmp.UserSecurityModel))),
		encode(tagOctets, encode(tagSequence, encode(tagOctets, []byte(e.id)), encodeInteger(int32(boots)), encodeInteger(int32(seconds)),
			encode(tagOctets, []byte(user.UserName)), encode(tagOctets, digest), encode(tagOctets, salt))),
		scoped)
	if digest != nil {
		copy(digestField(message), digestOf(message, user))
	}
	return message, nil
}

// encrypt follows RFC 3826 for AES, and RFC 3414, 8.1.1, for DES.
func encrypt(plain []byte, user *keys, boots, seconds uint32, salt []byte) ([]byte, error) {
	if user.PrivacyProtocol == gosnmp.AES {
		block, err := aes.NewCipher(user.PrivacyKey[:aes.BlockSize])
		if err == nil {
			vector := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, boots), seconds), salt...)
			cipher.NewCFBEncrypter(block, vector).XORKeyStream(plain, plain) //nolint:staticcheck // the protocol prescribes CFB
		}
		return plain, err
	}
	block, err := des.NewCipher(user.PrivacyKey[:des.BlockSize])
	if err == nil {
		vector := make([]byte, des.BlockSize)
		subtle.XORBytes(vector, user.PrivacyKey[des.BlockSize:], salt)
		plain = append(plain, make([]byte, -len(plain)&(des.BlockSize-1))...)
		cipher.NewCBCEncrypter(block, vector).CryptBlocks(plain, plain)
	}
	return plain, err
}
