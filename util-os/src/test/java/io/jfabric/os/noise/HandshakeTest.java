package io.jfabric.os.noise;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class HandshakeTest {
    // The published vector of this protocol, from the Noise library Cacophony, which is in the public domain.
    private static final byte[] PROLOGUE = hex("4a6f686e2047616c74");
    private static final byte[] KEY = hex("54686973206973206d7920417573747269616e20706572737065637469766521");
    private static final byte[] INITIATOR = hex("893e28b9dc6ca8d611ab664754b8ceb7bac5117349a4439a6b0569da977c464a");
    private static final byte[] RESPONDER = hex("bbdb4cdbd309f1a1f2e1456967fe288cadd6f712d65dc7b7793d5e63da6b375b");
    private static final String[] PAYLOADS = {
        "4c756477696720766f6e204d69736573", "4d757272617920526f746862617264", "462e20412e20486179656b",
        "4361726c204d656e676572", "4a65616e2d426170746973746520536179", "457567656e2042f6686d20766f6e2042617765726b"
    };
    private static final String[] MESSAGES = {
        "ca35def5ae56cec33dc2036731ab14896bc4c75dbb07a61f879f8e3afa4c7944"
                + "7c37a89fc17813788d30df2d59501d6066f5f8aecc3406bbd9829f2d24a531b1",
        "95ebc60d2b1fa672c1f46a8aa265ef51bfe38e7ccb39ec5be34069f144808843"
                + "2f29d79368ef9de4e1ae7a362fb05bf0ad668e026bf5714554497b3a720461",
        "7c01e898a6201f36aecee532e29cd0b7f8ffa29d3366ad0dce39a6",
        "a9ff535aace3db6a1da1a7fb00fe2de2622bb373abad9fb42c00e0",
        "6cfc49a3e65472edc2d0152abe5ce950170a8a47c959f30bd48b5f0aacf29adbfd",
        "9bc86e6d974ed21ba04604a94aa68de21677eb409ead070c0cd569b069ee19ba142aa4c1a9"
    };
    private static final byte[] NONE = {};

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits);
    }

    private static Handshake.Keys[] meet() {
        Handshake initiator = new Handshake(PROLOGUE, KEY);
        Handshake responder = new Handshake(PROLOGUE, KEY);
        assertThat(responder.read(initiator.write(NONE))).isEmpty();
        assertThat(initiator.read(responder.write(NONE))).isEmpty();
        return new Handshake.Keys[] {initiator.split(), responder.split()};
    }

    @Test
    void bothPartiesFollowThePublishedVector() {
        Handshake[] parties = {new Handshake(PROLOGUE, KEY, INITIATOR), new Handshake(PROLOGUE, KEY, RESPONDER)};
        for (int i = 0; i < 2; i++) {
            assertThat(parties[i].write(hex(PAYLOADS[i]))).isEqualTo(hex(MESSAGES[i]));
            assertThat(parties[1 - i].read(hex(MESSAGES[i]))).isEqualTo(hex(PAYLOADS[i]));
        }
        Handshake.Keys[] keys = {parties[0].split(), parties[1].split()};
        for (int i = 2; i < MESSAGES.length; i++) {
            assertThat(keys[i % 2].sending().seal(hex(PAYLOADS[i]))).isEqualTo(hex(MESSAGES[i]));
            assertThat(keys[1 - i % 2].receiving().open(hex(MESSAGES[i]))).isEqualTo(hex(PAYLOADS[i]));
        }
    }

    @Test
    void anyAlteredByteOrOtherKeyIsRefused() {
        for (int at = 0; at < MESSAGES[1].length() / 2; at++) {
            byte[] first = hex(MESSAGES[0]);
            byte[] second = hex(MESSAGES[1]);
            first[at] ^= (byte) 0x80;
            second[at] ^= (byte) 0x80;
            assertThat(new Handshake(PROLOGUE, KEY).read(first)).isNull();
            Handshake initiator = new Handshake(PROLOGUE, KEY, INITIATOR);
            initiator.write(hex(PAYLOADS[0]));
            assertThat(initiator.read(second)).isNull();
        }
        assertThat(new Handshake(PROLOGUE, new byte[32]).read(hex(MESSAGES[0]))).isNull();
        assertThat(new Handshake(NONE, KEY).read(hex(MESSAGES[0]))).isNull();
    }

    @Test
    void aPublicKeyOfSmallOrderIsRefusedLikeAnyForgery() {
        Handshake initiator = new Handshake(PROLOGUE, KEY);
        initiator.write(NONE);
        assertThat(initiator.read(new byte[Handshake.OVERHEAD])).isNull();
    }

    @Test
    void aRecordedConversationCannotGoOnAfterItsFirstMessage() {
        Handshake responder = new Handshake(PROLOGUE, KEY);
        assertThat(responder.read(hex(MESSAGES[0]))).isNotNull();
        responder.write(hex(PAYLOADS[1]));
        assertThat(responder.split().receiving().open(hex(MESSAGES[2]))).isNull();
    }

    @Test
    void aMessageOpensOnlyInItsPlaceAndAcrossAChangeOfKey() {
        Handshake.Keys[] keys = meet();
        byte[] sealed = new byte[CipherState.TAG_BYTES];
        int forged = 0;
        for (int i = 0; i < (1 << 20) + 2; i++) {
            forged += keys[1].receiving().open(sealed, keys[0].sending().seal(NONE, 0, sealed), NONE) == 0 ? 0 : 1;
        }
        assertThat(forged).isZero();
        assertThat(keys[1].receiving().open(sealed)).isNull();
    }
}
