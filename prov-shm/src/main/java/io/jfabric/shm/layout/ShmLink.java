package io.jfabric.shm.layout;

import io.jfabric.core.PathChoice;
import io.jfabric.os.Window;
import io.jfabric.shm.ring.RingLayout;
import java.lang.invoke.VarHandle;

/**
 * The memory that carries messages from one endpoint to another. The sender makes it.
 *
 * <pre>
 *     0 token            sender, once     a random word by which the receiver proves that it can pull
 *     8 epoch            sender           rises when buffers that were shown may no longer be read
 *    16 rings doorbell   sender, once     not 0: the link may be parked
 *    24 sender asleep    both             a WakeWord, for the receiver's counts and replies
 *    32 loan freed       sender, once     not 0: the arena of a buffer that was shown has been closed
 *   128 parked           both             a WakeWord, for the sender's records
 *   136 closed           receiver         not 0: nothing more is read; the sender sets it to 2 for one that has died
 *   144 prefers to pull  receiver         not 0: a message that can be pulled is best not streamed unasked
 *   256 requests read    receiver
 *   264 credit limit     receiver         0 until it first rises
 *   384 replies read     sender
 *   512 loan             both             a LoanWord
 *   4 K request slots    sender           256
 *  20 K reply slots      receiver         256
 *  64 K request data     sender           2 M
 *  then stream limits    receiver         a word for each rendezvous id; the sender clears it when the id is free
 * </pre>
 *
 * <p>Words that change often have 128 bytes to themselves, since processors fetch lines in pairs. A link that has
 * carried only a few small messages has touched two pages.
 */
public final class ShmLink {
    /** What a peer with a link has. */
    public static final PathChoice PATH = new PathChoice("shm", "it is on this host");

    /** The version of everything that two endpoints share, which the greeting carries. */
    public static final int VERSION = 5;

    /** The ring from the sender to the receiver. */
    public static final RingLayout REQUESTS = new RingLayout(4 << 10, 256, 64 << 10, 2 << 20, 256);

    /** The ring on which the receiver answers rendezvous requests. */
    public static final RingLayout REPLIES = new RingLayout(20 << 10, 256, 0, 0, 384);

    private static final long STREAM_LIMITS = REQUESTS.data() + REQUESTS.dataSize();

    /** The length of a link. */
    public static final long SIZE = STREAM_LIMITS + (long) ShmLink.MAX_PENDING * Long.BYTES;

    /** The most sends that may be pending on a link, and so the number of rendezvous ids. */
    public static final int MAX_PENDING = 1 << 18;

    private static final long TOKEN = 0;
    private static final long EPOCH = 8;
    private static final long RINGS_DOORBELL = 16;
    private static final long SENDER_ASLEEP = 24;
    private static final long LOAN_FREED = 32;
    private static final long PARKED = 128;
    private static final long CLOSED = 136;
    private static final long PREFERS_PULL = 144;
    private static final long CREDIT_LIMIT = 264;
    private static final long LOAN = 512;

    private final long base;

    /** Views a window of {@link #SIZE} bytes. */
    public ShmLink(long address) {
        base = address;
    }

    /** Returns the address from which the layouts of the rings count. */
    public long base() {
        return base;
    }

    /** Sender: stores the token, and returns its address in this process. */
    public long placeToken(long token) {
        Window.set(base + TOKEN, token);
        return base + TOKEN;
    }

    /** Sender: sets the epoch. The fence keeps this ahead of whatever then overwrites or frees the buffers. */
    public void setEpoch(int epoch) {
        Window.setFenced(base + EPOCH, epoch);
    }

    /** Receiver: tells whether all that it has read so far was read within an epoch. Pairs with {@link #setEpoch}. */
    public boolean isStillEpoch(int epoch) {
        VarHandle.acquireFence();
        return Window.getAcquire(base + EPOCH) == epoch;
    }

    /** Any thread of the sender: says that a buffer which was shown is about to be freed. */
    public void setLoanFreed() {
        Window.setFenced(base + LOAN_FREED, 1);
    }

    /** Receiver: tells, after {@link #isStillEpoch}, whether that has ever been said. Pairs with {@link #setLoanFreed}. */
    public boolean wasLoanFreed() {
        return Window.getAcquire(base + LOAN_FREED) != 0;
    }

    /** Sender: promises to ring the doorbell. */
    public void promiseToRing() {
        Window.setFenced(base + RINGS_DOORBELL, 1L);
    }

    /** Receiver: tells whether the sender has made that promise. */
    public boolean senderRings() {
        return Window.getAcquire(base + RINGS_DOORBELL) != 0;
    }

    /** Returns a view of the word by which the receiver asks the sender to ring the doorbell. */
    public WakeWord receiverAsleep() {
        return new WakeWord(base + PARKED, WakeWord.FENCED_STREAK);
    }

    /** Returns a view of the word by which the sender asks for a wake-up. */
    public WakeWord senderAsleep() {
        return new WakeWord(base + SENDER_ASLEEP, WakeWord.FENCED_STREAK);
    }

    /** Receiver: says that it will read no more. Its replies come before this. */
    public void setClosed() {
        Window.setFenced(base + CLOSED, 1);
    }

    /** Sender: tells whether the receiver has closed. Pairs with {@link #setClosed}. */
    public boolean isClosed() {
        return Window.getAcquire(base + CLOSED) != 0;
    }

    /** Sender: closes the link of a receiver whose socket has ended, unless that has done so itself. */
    public void setHungUp() {
        boolean _ = Window.compareAndSet(base + CLOSED, 0, 2);
    }

    /** Sender: tells whether the receiver has closed the link itself, rather than died. */
    public boolean wasClosedByReceiver() {
        return Window.getAcquire(base + CLOSED) == 1;
    }

    /** Returns the address of the word that {@link #isClosed} reads. */
    public long closedWord() {
        return base + CLOSED;
    }

    /** Receiver: says whether it would rather pull the next messages. The word only saves work. */
    public void setPrefersPull(boolean prefers) {
        if (prefers != prefersPull()) {
            Window.set(base + PREFERS_PULL, prefers ? 1 : 0);
        }
    }

    /** Returns what the receiver has said last. */
    public boolean prefersPull() {
        return Window.get(base + PREFERS_PULL) != 0;
    }

    /** Receiver: raises the total of credit that the sender may spend. */
    public void setCreditLimit(long limit) {
        Window.setRelease(base + CREDIT_LIMIT, limit);
    }

    /** Sender: returns that total. Pairs with {@link #setCreditLimit}. */
    public long creditLimit() {
        return Window.getAcquire(base + CREDIT_LIMIT);
    }

    /** Returns a view of the word by which the receiver asks whether what it has pulled was still allocated. */
    public LoanWord loan() {
        return new LoanWord(base + LOAN);
    }

    /** Receiver: says that it needs no chunks of a message from a position on. The word only saves work. */
    public void setStreamLimit(int id, long position) {
        Window.setRelease(limitWord(id), Long.MAX_VALUE - position);
    }

    /** Sender: returns that position, which is at first beyond any message. */
    public long streamLimit(int id) {
        return Long.MAX_VALUE - Window.getAcquire(limitWord(id));
    }

    /** Sender: readies the limit of a message that is done for the next one with its id. */
    public void clearStreamLimit(int id) {
        if (Window.get(limitWord(id)) != 0) {
            Window.set(limitWord(id), 0);
        }
    }

    private long limitWord(int id) {
        return base + STREAM_LIMITS + (long) (id & (MAX_PENDING - 1)) * Long.BYTES;
    }
}
