import { createHash, generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { AsnConvert, OctetString } from "@peculiar/asn1-schema";
// Every worker makes an authority, and @peculiar/x509, which wraps this package, takes three times as long to load.
import * as x509 from "@peculiar/asn1-x509";

const COMMON_NAME = "2.5.4.3";
const ECDSA_WITH_SHA256 = new x509.AlgorithmIdentifier({ algorithm: "1.2.840.10045.4.3.2" });
const DAY_MS = 24 * 60 * 60 * 1000;
const NAME = "assay";

/** A certificate authority whose key exists only in this process's memory. */
export class Authority {
  readonly #own = generateKeyPairSync("ec", { namedCurve: "P-256" });
  readonly #server = generateKeyPairSync("ec", { namedCurve: "P-256" });
  readonly #keyId = createHash("sha1").update(toDer(this.#own.publicKey)).digest();
  readonly #contexts = new Map<string, SecureContext>();

  /** Its own certificate, as PEM. */
  readonly certificate: string = this.#issue(NAME, this.#own.publicKey, [
    extension(x509.id_ce_basicConstraints, new x509.BasicConstraints({ cA: true }), true),
    extension(x509.id_ce_keyUsage, new x509.KeyUsage(x509.KeyUsageFlags.keyCertSign), true),
    extension(x509.id_ce_subjectKeyIdentifier, new x509.SubjectKeyIdentifier(this.#keyId)),
  ]);

  /** What a TLS server needs to speak for a host name or an IP address. */
  contextFor(name: string): SecureContext {
    const context = this.#contexts.get(name) ?? this.#createContext(name);
    this.#contexts.set(name, context);
    return context;
  }

  #createContext(name: string): SecureContext {
    const subject = new x509.GeneralName(isIP(name) ? { iPAddress: name } : { dNSName: name });
    const keyIdentifier = new x509.KeyIdentifier(this.#keyId);
    const cert = this.#issue(`${NAME} service`, this.#server.publicKey, [
      extension(x509.id_ce_subjectAltName, new x509.SubjectAlternativeName([subject])),
      extension(x509.id_ce_extKeyUsage, new x509.ExtendedKeyUsage([x509.id_kp_serverAuth])),
      extension(x509.id_ce_authorityKeyIdentifier, new x509.AuthorityKeyIdentifier({ keyIdentifier })),
    ]);
    return createSecureContext({ cert, key: this.#server.privateKey.export({ type: "pkcs8", format: "pem" }) });
  }

  #issue(subject: string, key: KeyObject, extensions: x509.Extension[]): string {
    const now = Date.now();
    const tbsCertificate = new x509.TBSCertificate({
      version: x509.Version.v3,
      // The first byte keeps it positive.
      serialNumber: Uint8Array.of(1, ...randomBytes(15)).buffer,
      signature: ECDSA_WITH_SHA256,
      issuer: nameOf(NAME),
      subject: nameOf(subject),
      validity: new x509.Validity({ notBefore: new Date(now - DAY_MS), notAfter: new Date(now + 30 * DAY_MS) }),
      subjectPublicKeyInfo: AsnConvert.parse(toDer(key), x509.SubjectPublicKeyInfo),
      extensions: new x509.Extensions(extensions),
    });
    const signature = sign("sha256", Buffer.from(AsnConvert.serialize(tbsCertificate)), this.#own.privateKey);
    const signatureValue = Uint8Array.from(signature).buffer;
    const signed = new x509.Certificate({ tbsCertificate, signatureAlgorithm: ECDSA_WITH_SHA256, signatureValue });
    return new X509Certificate(Buffer.from(AsnConvert.serialize(signed))).toString();
  }
}

const toDer = (key: KeyObject): Buffer => key.export({ type: "spki", format: "der" });

const extension = (extnID: string, value: unknown, critical = false): x509.Extension =>
  new x509.Extension({ extnID, critical, extnValue: new OctetString(AsnConvert.serialize(value)) });

function nameOf(utf8String: string): x509.Name {
  const attribute = new x509.AttributeTypeAndValue({
    type: COMMON_NAME,
    value: new x509.AttributeValue({ utf8String }),
  });
  return new x509.Name([new x509.RelativeDistinguishedName([attribute])]);
}
