package io.jfabric;

/**
 * Why something failed. Each constant has libfabric's name, without the {@code FI_} prefix. Later releases may add
 * more.
 */
public enum Errno {
    /** No provider matches the hints. */
    ENODATA,
    /** A setting, name or address is not valid. */
    EINVAL,
    /** The system or the peer denies access. */
    EACCES,
    /** Memory, or room to map it, has run out. */
    ENOMEM,
    /** File descriptors have run out. */
    EMFILE,
    /** The machine or the provider lacks a feature that is needed. */
    ENOSYS,
    /** Another endpoint has the name. */
    EADDRINUSE,
    /** No endpoint has the address. */
    ECONNREFUSED,
    /** The peer closed its endpoint, or died. */
    ECONNRESET,
    /** The peer speaks another version of the protocol, or broke it. */
    EPROTO,
    /** The operation was cancelled, or ended by closing its endpoint. */
    ECANCELED,
    /** The message was longer than the receive buffer. */
    ETRUNC,
    /** The operation's own buffer was freed, or could not be reached. */
    EFAULT,
    /** The operation failed at the peer. */
    EREMOTEIO,
    /** The peer has no region with the key, or has closed it. */
    ENOKEY,
    /** The provider does not know the option. */
    ENOPROTOOPT,
    /** The message was received whole, from a sender that is not in the address vector. */
    EADDRNOTAVAIL,
    /** A counted operation failed during {@link Counter#await}. Its completion queue has the error entry. */
    EAVAIL,
    /** A wait timed out. */
    ETIMEDOUT,
    /** All ranks of a job wait for each other. */
    EDEADLK,
    /** Any other failure; the message says what. */
    EOTHER
}
