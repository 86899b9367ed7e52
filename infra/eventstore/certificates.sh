#!/bin/sh
# Usage: certificates.sh FOLDER HOST
# Gives one EventStoreDB node a certificate, unless it has one with 30 days left. The authority that signs it is made
# for the purpose, and its key is not kept.
set -eu
cd "$1"
mkdir -p ca node
if [ -f ca/ca.crt ] && openssl x509 -in node/node.crt -noout -checkend 2592000 >/dev/null 2>&1; then exit 0; fi

umask 077
rm -f ca/ca.crt
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
openssl req -x509 -newkey rsa:2048 -nodes -days 1825 -subj '/CN=Deedgate event store CA' \
  -addext 'keyUsage=critical,keyCertSign,cRLSign' -keyout "$work/ca.key" -out "$work/ca.crt"
openssl genrsa -traditional -out node/node.key 2048
# The server expects this common name of its nodes, and both usages.
openssl req -x509 -key node/node.key -CA "$work/ca.crt" -CAkey "$work/ca.key" -days 1825 -subj '/CN=eventstoredb-node' \
  -addext 'basicConstraints=critical,CA:FALSE' -addext 'keyUsage=critical,digitalSignature,keyEncipherment' \
  -addext 'extendedKeyUsage=serverAuth,clientAuth' -addext "subjectAltName=DNS:$2,DNS:localhost,IP:127.0.0.1" \
  -out node/node.crt
install -m 644 "$work/ca.crt" ca/ca.crt
