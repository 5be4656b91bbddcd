package https

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"log"
	"net"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/flash"
)

const validYears = 20

// Certificate returns the certificate by which a lab's chassis are known.
type Certificate func() (*tls.Certificate, error)

// StoredCertificate returns the one that a store holds. If there is none, it is made when a client
// first needs it, which keeps that out of the lab's start. A file that cannot be read or written is reported.
func StoredCertificate(store flash.Store) Certificate {
	return sync.OnceValues(func() (*tls.Certificate, error) {
		file := &flash.File{Store: store, Name: "https.json", Format: flash.Format{Name: "isrsim-certificate", Version: 1}}
		var pair tls.Certificate
		err := file.Load(func(data []byte) error {
			var blocks string
			err := json.Unmarshal(data, &blocks)
			if err == nil {
				pair, err = tls.X509KeyPair([]byte(blocks), []byte(blocks))
			}
			return err
		})
		if err != nil {
			log.Print(err)
		}
		if pair.Leaf != nil {
			return &pair, nil
		}
		blocks, err := selfSigned()
		if err != nil {
			return nil, err
		}
		if err := flash.Save(file, string(blocks)); err != nil {
			log.Printf("the HTTPS certificate will change at the next start: %v", err)
		}
		pair, err = tls.X509KeyPair(blocks, blocks)
		return &pair, err
	})
}

// Describe returns what a client would want to compare.
func (certificate Certificate) Describe() (string, error) {
	pair, err := certificate()
	if err != nil {
		return "", err
	}
	leaf := pair.Leaf
	return fmt.Sprintf("Issued To: %s\nIssued By: %s\nValid From: %s\nValid Until: %s\nSHA-256 Fingerprint: %X", leaf.Subject.CommonName,
		leaf.Issuer.CommonName, leaf.NotBefore.Format(time.RFC3339), leaf.NotAfter.Format(time.RFC3339), sha256.Sum256(leaf.Raw)), nil
}

// selfSigned returns a certificate and its key, in PEM.
func selfSigned() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "isrsim"},
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(validYears, 0, 0),
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	blocks := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	return append(blocks, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), errors.Join(signErr, keyErr)
}
