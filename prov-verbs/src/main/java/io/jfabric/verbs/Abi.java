package io.jfabric.verbs;

/**
 * The sizes, offsets and constants of {@code verbs.h} that the binding uses, under their C names.
 * A dot in a field's path is two underscores. {@code AbiTest} holds each to the headers.
 */
public final class Abi {
    public static final int IBV_ACCESS_LOCAL_WRITE = 1;
    public static final int IBV_ACCESS_REMOTE_WRITE = 2;
    public static final int IBV_ACCESS_REMOTE_READ = 4;
    public static final int IBV_ACCESS_ZERO_BASED = 32;
    public static final int IBV_QPT_DRIVER = 255;
    public static final int IBV_QPS_INIT = 1;
    public static final int IBV_QPS_RTR = 2;
    public static final int IBV_QPS_RTS = 3;
    public static final int IBV_QP_STATE = 1;
    public static final int IBV_QP_PKEY_INDEX = 16;
    public static final int IBV_QP_PORT = 32;
    public static final int IBV_QP_QKEY = 64;
    public static final int IBV_QP_RNR_RETRY = 2048;
    public static final int IBV_QP_SQ_PSN = 65536;
    public static final int IBV_QP_INIT_ATTR_PD = 1;
    public static final int IBV_QP_INIT_ATTR_SEND_OPS_FLAGS = 64;
    public static final int IBV_QP_EX_WITH_SEND = 4;
    public static final int IBV_QP_EX_WITH_SEND_WITH_IMM = 8;
    public static final int IBV_QP_EX_WITH_RDMA_READ = 16;
    public static final int IBV_QP_EX_WITH_RDMA_WRITE = 1;
    public static final int IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM = 2;
    public static final int IBV_PORT_ACTIVE = 4;
    public static final int IBV_WC_STANDARD_FLAGS = 127;
    public static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;
    public static final int IBV_QPT_RC = 2;
    public static final int IBV_QPT_UD = 4;
    public static final int IBV_QPS_RESET = 0;
    public static final int IBV_QPS_ERR = 6;
    public static final int IBV_QP_ACCESS_FLAGS = 8;
    public static final int IBV_QP_AV = 128;
    public static final int IBV_QP_PATH_MTU = 256;
    public static final int IBV_QP_TIMEOUT = 512;
    public static final int IBV_QP_RETRY_CNT = 1024;
    public static final int IBV_QP_RQ_PSN = 4096;
    public static final int IBV_QP_MAX_QP_RD_ATOMIC = 8192;
    public static final int IBV_QP_MIN_RNR_TIMER = 32768;
    public static final int IBV_QP_MAX_DEST_RD_ATOMIC = 131072;
    public static final int IBV_QP_DEST_QPN = 1048576;
    public static final int IBV_PORT_INIT = 2;
    public static final int IBV_PORT_ARMED = 3;
    public static final int IBV_LINK_LAYER_ETHERNET = 2;
    public static final int IBV_QPF_GRH_REQUIRED = 1;
    public static final int IBV_TRANSPORT_IB = 0;
    public static final int IBV_TRANSPORT_IWARP = 1;
    public static final int IBV_GID_TYPE_IB = 0;
    public static final int IBV_GID_TYPE_ROCE_V2 = 2;
    public static final int IBV_WR_RDMA_WRITE = 0;
    public static final int IBV_WR_RDMA_WRITE_WITH_IMM = 1;
    public static final int IBV_WR_SEND = 2;
    public static final int IBV_WR_RDMA_READ = 4;
    public static final int IBV_SEND_FENCE = 1;
    public static final int IBV_SEND_SIGNALED = 2;
    public static final int IBV_SEND_INLINE = 8;
    public static final int IBV_WC_LOC_PROT_ERR = 4;
    public static final int IBV_WC_WR_FLUSH_ERR = 5;
    public static final int IBV_WC_REM_ACCESS_ERR = 10;
    public static final int IBV_WC_REM_OP_ERR = 11;
    public static final int IBV_WC_RETRY_EXC_ERR = 12;
    public static final int IBV_EVENT_CQ_ERR = 0;
    public static final int IBV_EVENT_DEVICE_FATAL = 8;
    public static final int IBV_EVENT_SRQ_ERR = 14;
    public static final int IBV_EVENT_QP_LAST_WQE_REACHED = 16;

    private Abi() {}

    public static final class IbvDevice {
        public static final int NAME = 24;
        public static final int TRANSPORT_TYPE = 20;
    }

    public static final class IbvContext {
        public static final int OPS__REQ_NOTIFY_CQ = 104;
        public static final int OPS__POST_RECV = 216;
        public static final int OPS__POLL_CQ = 96;
        public static final int OPS__POST_SRQ_RECV = 168;
        public static final int OPS__POST_SEND = 208;
        public static final int SIZEOF = 328;
        public static final int ABI_COMPAT = 320;
        public static final int ASYNC_FD = 268;
    }

    public static final class IbvDeviceAttr {
        public static final int SIZEOF = 232;
        public static final int VENDOR_PART_ID = 100;
        public static final int MAX_QP = 108;
        public static final int MAX_CQE = 132;
        public static final int MAX_AH = 200;
        public static final int MAX_QP_WR = 112;
        public static final int MAX_QP_RD_ATOM = 144;
        public static final int MAX_QP_INIT_RD_ATOM = 156;
        public static final int MAX_SRQ = 212;
        public static final int MAX_SRQ_WR = 216;
        public static final int PHYS_PORT_CNT = 227;
    }

    public static final class IbvPortAttr {
        public static final int SIZEOF = 56;
        public static final int STATE = 0;
        public static final int MAX_MSG_SZ = 20;
        public static final int ACTIVE_MTU = 8;
        public static final int GID_TBL_LEN = 12;
        public static final int PKEY_TBL_LEN = 32;
        public static final int LID = 34;
        public static final int LINK_LAYER = 46;
        public static final int FLAGS = 47;
    }

    public static final class IbvMr {
        public static final int LKEY = 36;
        public static final int RKEY = 40;
    }

    public static final class IbvAhAttr {
        public static final int SIZEOF = 32;
        public static final int GRH__DGID = 0;
        public static final int IS_GLOBAL = 29;
        public static final int PORT_NUM = 30;
        public static final int GRH__SGID_INDEX = 20;
        public static final int GRH__HOP_LIMIT = 21;
        public static final int GRH__TRAFFIC_CLASS = 22;
        public static final int DLID = 24;
        public static final int SL = 26;
    }

    public static final class IbvCompChannel {
        public static final int FD = 8;
    }

    public static final class IbvCqInitAttrEx {
        public static final int SIZEOF = 56;
        public static final int CQE = 0;
        public static final int CHANNEL = 16;
        public static final int WC_FLAGS = 32;
    }

    public static final class IbvPollCqAttr {
        public static final int SIZEOF = 4;
    }

    public static final class IbvCqEx {
        public static final int STATUS = 132;
        public static final int WR_ID = 136;
        public static final int START_POLL = 144;
        public static final int NEXT_POLL = 152;
        public static final int END_POLL = 160;
        public static final int READ_OPCODE = 168;
        public static final int READ_VENDOR_ERR = 176;
        public static final int READ_BYTE_LEN = 184;
        public static final int READ_IMM_DATA = 192;
        public static final int READ_SRC_QP = 208;
        public static final int READ_SLID = 224;
    }

    public static final class IbvQpInitAttrEx {
        public static final int SIZEOF = 136;
        public static final int SEND_CQ = 8;
        public static final int RECV_CQ = 16;
        public static final int CAP__MAX_SEND_WR = 32;
        public static final int CAP__MAX_RECV_WR = 36;
        public static final int CAP__MAX_SEND_SGE = 40;
        public static final int CAP__MAX_RECV_SGE = 44;
        public static final int CAP__MAX_INLINE_DATA = 48;
        public static final int QP_TYPE = 52;
        public static final int SQ_SIG_ALL = 56;
        public static final int COMP_MASK = 60;
        public static final int PD = 64;
        public static final int SEND_OPS_FLAGS = 128;
    }

    public static final class IbvQpAttr {
        public static final int SIZEOF = 144;
        public static final int QP_STATE = 0;
        public static final int QKEY = 16;
        public static final int PORT_NUM = 129;
        public static final int RNR_RETRY = 132;
        public static final int PATH_MTU = 8;
        public static final int RQ_PSN = 20;
        public static final int SQ_PSN = 24;
        public static final int DEST_QP_NUM = 28;
        public static final int QP_ACCESS_FLAGS = 32;
        public static final int AH_ATTR = 56;
        public static final int PKEY_INDEX = 120;
        public static final int MAX_RD_ATOMIC = 126;
        public static final int MAX_DEST_RD_ATOMIC = 127;
        public static final int MIN_RNR_TIMER = 128;
        public static final int TIMEOUT = 130;
        public static final int RETRY_CNT = 131;
    }

    public static final class IbvQp {
        public static final int QP_NUM = 52;
    }

    public static final class IbvQpEx {
        public static final int WR_ID = 168;
        public static final int WR_RDMA_READ = 216;
        public static final int WR_RDMA_WRITE = 224;
        public static final int WR_RDMA_WRITE_IMM = 232;
        public static final int WR_SEND = 240;
        public static final int WR_SEND_IMM = 248;
        public static final int WR_SET_UD_ADDR = 272;
        public static final int WR_SET_INLINE_DATA = 288;
        public static final int WR_SET_SGE = 304;
        public static final int WR_START = 320;
        public static final int WR_COMPLETE = 328;
    }

    public static final class IbvSge {
        public static final int SIZEOF = 16;
        public static final int ADDR = 0;
        public static final int LENGTH = 8;
        public static final int LKEY = 12;
    }

    public static final class IbvRecvWr {
        public static final int SIZEOF = 32;
        public static final int WR_ID = 0;
        public static final int NEXT = 8;
        public static final int SG_LIST = 16;
        public static final int NUM_SGE = 24;
    }

    public static final class IbvGidEntry {
        public static final int SIZEOF = 32;
        public static final int GID = 0;
        public static final int GID_INDEX = 16;
        public static final int PORT_NUM = 20;
        public static final int GID_TYPE = 24;
        public static final int NDEV_IFINDEX = 28;
    }

    public static final class IbvQpInitAttr {
        public static final int SIZEOF = 64;
        public static final int SEND_CQ = 8;
        public static final int RECV_CQ = 16;
        public static final int SRQ = 24;
        public static final int CAP__MAX_SEND_WR = 32;
        public static final int CAP__MAX_RECV_WR = 36;
        public static final int CAP__MAX_SEND_SGE = 40;
        public static final int CAP__MAX_RECV_SGE = 44;
        public static final int CAP__MAX_INLINE_DATA = 48;
        public static final int QP_TYPE = 52;
    }

    public static final class IbvSrqInitAttr {
        public static final int SIZEOF = 24;
        public static final int ATTR__MAX_WR = 8;
        public static final int ATTR__MAX_SGE = 12;
    }

    public static final class IbvSendWr {
        public static final int SIZEOF = 128;
        public static final int WR_ID = 0;
        public static final int SG_LIST = 16;
        public static final int NUM_SGE = 24;
        public static final int OPCODE = 28;
        public static final int SEND_FLAGS = 32;
        public static final int IMM_DATA = 36;
        public static final int WR__RDMA__REMOTE_ADDR = 40;
        public static final int WR__RDMA__RKEY = 48;
        public static final int WR__UD__AH = 40;
        public static final int WR__UD__REMOTE_QPN = 48;
        public static final int WR__UD__REMOTE_QKEY = 52;
    }

    public static final class IbvWc {
        public static final int SIZEOF = 48;
        public static final int WR_ID = 0;
        public static final int STATUS = 8;
        public static final int OPCODE = 12;
        public static final int VENDOR_ERR = 16;
        public static final int BYTE_LEN = 20;
        public static final int IMM_DATA = 24;
        public static final int QP_NUM = 28;
    }

    public static final class IbvAsyncEvent {
        public static final int SIZEOF = 16;
        public static final int ELEMENT = 0;
        public static final int EVENT_TYPE = 8;
    }

    public static final class IbvGrh {
        public static final int SIZEOF = 40;
    }

    public static final class IbvAllocDmAttr {
        public static final int SIZEOF = 16;
        public static final int LENGTH = 0;
        public static final int LOG_ALIGN_REQ = 8;
    }

    public static final class IbvDm {
        public static final int MEMCPY_TO_DM = 8;
        public static final int MEMCPY_FROM_DM = 16;
    }

    /** This structure grows at its start, so each field is given by how far it lies before the {@code ibv_context}. */
    public static final class VerbsContext {
        public static final int SZ = 8;
        public static final int FREE_DM = 248;
        public static final int ALLOC_DM = 256;
        public static final int REG_DM_MR = 264;
    }
}
