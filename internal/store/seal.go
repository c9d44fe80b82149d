package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

const (
	clusterKeyFile = "cluster.key"
	leastKeyLength = 32
)

// Cipher returns the cipher that encrypts queued requests. With no key given, one is made and kept with the files, apart from the
// database. A shared store refuses any key but the first that it has seen.
func (s *Store) Cipher(ctx context.Context, key string) (_ cipher.AEAD, err error) {
	key = strings.TrimSpace(key)
	if key == "" {
		if key, err = s.keptKey(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", clusterKeyFile, err)
		}
	} else if len(key) < leastKeyLength {
		return nil, fmt.Errorf("ROTE_CLUSTER_KEY needs at least %d characters; `openssl rand -hex 32` makes one", leastKeyLength)
	}
	derived, err := hkdf.Key(sha256.New, []byte(key), nil, "rote: queued requests", 64)
	if err != nil {
		return nil, err
	}
	if digest := fmt.Sprintf("%x", derived[32:]); s.Shared() {
		if first, err := value[string](ctx, s.db, "cluster_key", digest); err != nil {
			return nil, err
		} else if first != digest {
			return nil, errors.New("the database's other nodes have another cluster key; give all the same ROTE_CLUSTER_KEY and ROTE_FILES_URL")
		}
	}
	block, err := aes.NewCipher(derived[:32])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s *Store) keptKey(ctx context.Context) (string, error) {
	unlock, err := s.Lock(ctx, clusterKeyFile)
	if err != nil {
		return "", err
	}
	defer unlock()
	kept, err := read(s.files, clusterKeyFile)
	if !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSpace(string(kept)), err
	}
	key := rand.Text() + rand.Text()
	return key, s.files.Write(clusterKeyFile, strings.NewReader(key))
}

// SigningKey returns the key with which a server signs URLs. It is made on first use.
func (s *Store) SigningKey(ctx context.Context) (string, error) {
	return value[string](ctx, s.db, "signing_key", rand.Text()+rand.Text())
}
